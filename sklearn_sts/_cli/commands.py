"""The command's options and help. It imports the library only to do a job, so help is instant."""

import contextlib
import functools
import os
import signal
import sys
import traceback
from collections.abc import Callable
from typing import Any

import click

from sklearn_sts import __version__

# The options, beside FILE and a second frame, that can name a file to be read.
_OTHER_INPUTS = ("model", "vectors", "reranker", "stories", "index")
# The library raises these with a message that is meant for its users.
_EXPLAINED = (ValueError, OSError, ImportError)


def _describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, _EXPLAINED) and str(error):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    place = f" (in {frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}".removesuffix(": ") + place


def _one_line(error: BaseException) -> str:
    """Describe an error, and the one that it was raised from."""
    message = _describe(error)
    if error.__cause__ is not None and str(error.__cause__) not in message:
        message += f" Cause: {_describe(error.__cause__)}"
    return " ".join(message.split())


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:  # type: ignore[override]
        # On Windows, click would expand ~, * and %NAME% in every argument, queries included.
        return super().main(*arguments, **{"windows_expand_args": False, **options})

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except click.UsageError as error:
            error.ctx = None  # Without it, click prints the message alone.
            raise
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except BrokenPipeError:  # As after `| head`. Python's last flush would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise
        except Exception as error:  # Left to click, an EOFError would read "Aborted!".
            raise click.ClickException(_one_line(error)) from None


def _column(text: str) -> str | int:
    return int(text) - 1 if text.isdecimal() else text


def _options(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _layout(prefix: str = "", which: str = "FILE") -> Callable[[Any], Any]:
    """Return the options that say how to read FILE or, with a prefix, a second frame."""
    key = "second_" if prefix else ""
    return _options(
        click.option(
            *([] if prefix else ["-c"]),
            f"--{prefix}column",
            f"{key}columns",
            multiple=True,
            type=_column,
            metavar="NAME|N",
            help=f"A text column of {which}, by name or by position from 1. Repeat it for a pair "
            "or a record.",
        ),
        click.option(
            f"--{prefix}header/--no-{prefix}header",
            f"{key}header",
            default=None,
            help=f"Whether {which} has a header. Needed only where that is not evident.",
        ),
        click.option(
            f"--{prefix}format",
            f"{key}format",
            type=click.Choice(["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "lines"]),
            help=f"The format of {which}, if its ending does not say.",
        ),
        click.option(
            f"--{prefix}encoding",
            f"{key}encoding",
            help=f"That of {which}, if not UTF-8 or UTF-16.",
        ),
        click.option(f"--{prefix}sheet", f"{key}sheet", help=f"The sheet to read from {which}."),
    )


_reading = _options(click.argument("path", metavar="[FILE]", default="-"), _layout())
_writing = _options(
    click.option(
        "-o",
        "--output",
        default="-",
        metavar="FILE",
        help="Write here, in the format of the ending, and not to standard output.",
    ),
    click.option(
        "--raw",
        is_flag=True,
        help="Put no apostrophe before CSV or TSV cells that a spreadsheet would run.",
    ),
)
_labels = _options(
    click.option(
        "-t", "--target", type=_column, metavar="NAME|N", help="The column of scores or labels."
    ),
    click.option(
        "--skip-unlabelled", is_flag=True, help="Leave out rows with a blank label or text."
    ),
)
_models = _options(
    click.option(
        "-m",
        "--model",
        metavar="FILE|NAME",
        help="A joblib file that you trust, or a sentence-transformers name or folder. For score, "
        "fit and evaluate, also 'builtin', 'minilm' or a cross-encoder.",
    ),
    click.option(
        "--vectors",
        metavar="FILE|NAME",
        help="Use SIF on these word vectors; 'builtin' for our own.",
    ),
)
_reranker = click.option(
    "--reranker",
    metavar="FILE|similarity",
    help="A model from 'fit' that judges the matches; 'similarity' or 'minilm' for our own.",
)
_min_score = click.option(
    "--min-score",
    type=float,
    help="The least score of a match: from 0 to 1, or on the scale of --reranker.",
)


def _run(job: str, options: dict[str, Any]) -> None:
    """Gather the options that describe files, check those files, and do a job."""
    from sklearn_sts._cli.inputs import Input
    from sklearn_sts._cli.outputs import Output, check_outputs

    source = Input(*(options.pop(name) for name in Input._fields))
    if source.path == "-" and sys.stdin.isatty() and not options.get("index"):
        raise click.UsageError("Give a FILE, or pipe one in. See --help.")
    inputs = [source.path, *(options.get(name) for name in ("second", *_OTHER_INPUTS))]
    check_outputs(options.get("output"), options.get("save"), filter(None, inputs))
    if "output" in options:
        options["output"] = Output(options["output"], options.pop("raw"))
    if "second" in options:
        how = [options.pop(f"second_{name}") for name in Input._fields[1:]]
        options["second"] = options["second"] and Input(options["second"], *how)

    from sklearn_sts._cli import duplicates, jobs, joining, searching

    module = {"search": searching, "join": joining, "dedupe": duplicates}.get(job, jobs)
    getattr(module, job)(source, **options)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sklearn-sts")
def main() -> None:
    """Sentence similarity for CSV, TSV, JSON, JSON Lines, Parquet, xlsx and plain text files.

    Without FILE, each command reads standard input.
    """
    # By default, these would end the process before it could remove a half-written file.
    for number in {signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}:
        with contextlib.suppress(ValueError):  # Only the main thread may handle signals.
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, lambda number, _: sys.exit(128 + number))
                undo = functools.partial(signal.signal, number, signal.SIG_DFL)
                click.get_current_context().call_on_close(undo)


@main.command()
@_options(_reading, _writing, _models)
def score(**options: Any) -> None:
    """Add a similarity to each pair of texts.

    It runs from 0 to 5 by default. An encoder or --vectors gives a cosine, and a fitted model
    its own prediction.
    """
    _run("score", options)


@main.command()
@_options(_reading, _labels, _models)
@click.option(
    "-o", "--output", "save", required=True, metavar="FILE", help="The joblib file to write."
)
@click.option(
    "--task",
    type=click.Choice(["auto", "scores", "labels"]),
    default="auto",
    help="'auto' takes words, or 0 and 1, as labels.",
)
@click.option("--directional", is_flag=True, help="The first text is a reference for the second.")
@click.option(
    "--fine-tune",
    is_flag=True,
    help="Fine-tune a transformer, which is more accurate and takes minutes.",
)
@click.option("--epochs", type=click.IntRange(min=0), help="Passes of --fine-tune; 3 by default.")
def fit(**options: Any) -> None:
    """Learn from scored or labelled pairs, and save the model.

    For a grader, give -c three times: for the reference, the answer and the question.
    --model minilm, or a cross-encoder, is the model to start from; an encoder's cosine joins the
    features. With --fine-tune, --model is the transformer to train.
    """
    _run("fit", options)


@main.command()
@_options(_reading, _labels, _models)
def evaluate(**options: Any) -> None:
    """Measure a model against scored or labelled pairs."""
    _run("evaluate", options)


@main.command()
@_options(_reading, _writing, _models)
def embed(**options: Any) -> None:
    """Add a vector to each text, or write the vectors alone to a .npy file."""
    _run("embed", options)


@main.command()
@_options(_reading, _writing, _models)
@click.option("-q", "--query", multiple=True, help="A text to look for. May be repeated.")
@click.option("--queries", "second", metavar="FILE", help="A file of texts to look for.")
@_layout("query-", "that file")
@click.option(
    "-k", type=click.IntRange(min=1), default=5, show_default=True, help="Matches per query."
)
@_min_score
@_reranker
@click.option("--passage", is_flag=True, help="Add the passage found, with its start and end.")
@click.option("--save", metavar="FILE", help="Save the index as a joblib file.")
@click.option("--index", metavar="FILE", help="Search this saved index, which you must trust.")
def search(**options: Any) -> None:
    """List the rows of FILE that match each query best, by words, spelling and meaning.

    With --index and no FILE, it lists the ids and texts that the index holds.
    """
    _run("search", options)


@main.command()
@click.argument("path", metavar="FILE")
@click.argument("second", metavar="RIGHT")
@_options(_layout(), _writing, _models, _layout("right-", "RIGHT"), _min_score)
@click.option(
    "--exact",
    multiple=True,
    type=_column,
    metavar="NAME|N",
    help="A column of both files that must be equal in a match. May be repeated.",
)
@click.option("-k", type=click.IntRange(min=1), default=1, help="List this many candidates a row.")
@click.option("--one-to-one", is_flag=True, help="Use each row of RIGHT at most once.")
@_reranker
def join(**options: Any) -> None:
    """Add to each row of FILE the row of RIGHT that is the same thing, if there is one.

    RIGHT's columns of the same names are compared, unless --right-column chooses others.
    --min-score 0 gives every row its best match, however poor.
    """
    _run("join", options)


@main.command()
@_options(_reading, _writing, _models)
@click.option("--drop", is_flag=True, help="Write only the rows to keep, with no added columns.")
@click.option("--against", "second", metavar="FILE", help="Look for each row in this file instead.")
@_layout("against-", "that file")
@click.option(
    "--strict/--no-strict",
    default=None,
    help="Match only copies, which differ in the way of typing, such as case or spacing. "
    "This is the default, unless a --reranker decides. --no-strict groups the records that are "
    "the same thing; with plain lines, a --threshold or a model, it goes by cosine.",
)
@click.option(
    "--threshold",
    type=float,
    help="The least cosine of a duplicate, up to 1. By default there is none with --strict, "
    "and it is 0.3 for the pairs that --reranker sees, and otherwise 0.95.",
)
@_reranker
def dedupe(**options: Any) -> None:
    """Mark each row that repeats an earlier one, with that row's line number.

    Whole rows are compared, unless -c chooses columns.
    """
    _run("dedupe", options)


@main.command()
@_options(_reading, _writing, _models)
@click.option("--stories", metavar="FILE", help="Train a recurrent ranker on this ROCStories file.")
@click.option("--stories-encoding", help="That of the stories, if not UTF-8 or UTF-16.")
@click.option("--save", metavar="FILE", help="Save the model as a joblib file.")
def cloze(**options: Any) -> None:
    """Choose ending 1 or 2 for each Story Cloze item.

    Without --stories or a saved classifier, it takes the ending nearest to the context.
    """
    _run("cloze", options)


@main.command("compile")
def compile_ahead() -> None:
    """Compile the library's loops now, as when building a container image.

    Otherwise each is compiled the first time that it has enough work to repay the pause.
    """
    from sklearn_sts._cli.compiling import compile_kernels

    click.echo(f"The compiled code is in {' and '.join(compile_kernels())}.", err=True)
