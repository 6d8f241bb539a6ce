"""The command's options and help. It imports the library only to do a job, so help is instant."""

import os
import sys
from collections.abc import Callable
from typing import Any

import click

from sklearn_sts import __version__
from sklearn_sts._cli.errors import one_line

# The options, beside FILE and a second table, that can name a file to be read.
_OTHER_INPUTS = ("model", "vectors", "reranker", "stories")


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
            raise click.ClickException(one_line(error)) from None


def _column(text: str) -> str | int:
    return int(text) - 1 if text.isdecimal() else text


def _options(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


_reading = _options(
    click.argument("path", metavar="[FILE]", default="-"),
    click.option(
        "-c",
        "--column",
        "columns",
        multiple=True,
        type=_column,
        metavar="NAME|N",
        help="A text column, by name or by position from 1. Repeat it for a pair or a record.",
    ),
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether FILE has a header. Needed only where that is not evident.",
    ),
    click.option(
        "--format",
        type=click.Choice(["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "lines"]),
        help="FILE's format, if its ending does not say.",
    ),
    click.option("--encoding", help="FILE's encoding, if it is not UTF-8 or UTF-16."),
    click.option("--sheet", help="The sheet to read from a workbook."),
)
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
        help="A joblib file that you trust, or a sentence-transformers name or folder.",
    ),
    click.option(
        "--vectors",
        metavar="FILE|NAME",
        help="Use SIF on these word vectors; 'builtin' for our own.",
    ),
)


def _second_table(option: str, prefix: str, purpose: str) -> Callable[[Any], Any]:
    """Return the options for a table that is read beside FILE."""
    return _options(
        click.option(option, "second", metavar="FILE", help=purpose),
        click.option(
            f"--{prefix}-column",
            "second_columns",
            multiple=True,
            type=_column,
            metavar="NAME|N",
            help="That file's text column. May be repeated.",
        ),
        click.option(
            f"--{prefix}-header/--no-{prefix}-header",
            "second_header",
            default=None,
            help="Whether that file has a header.",
        ),
        click.option(f"--{prefix}-sheet", "second_sheet", help="That file's sheet."),
    )


def _run(job: str, options: dict[str, Any]) -> None:
    """Gather the options that describe files, check those files, and do a job."""
    from sklearn_sts._cli.inputs import Input
    from sklearn_sts._cli.outputs import Output, check_outputs

    source = Input(*(options.pop(name) for name in Input._fields))
    if source.path == "-" and sys.stdin.isatty():
        raise click.UsageError("Give a FILE, or pipe one in. See --help.")
    inputs = [source.path, *(options.get(name) for name in ("second", *_OTHER_INPUTS))]
    check_outputs(options.get("output"), options.get("save"), filter(None, inputs))
    if "output" in options:
        options["output"] = Output(options["output"], options.pop("raw"))
    if "second" in options:
        how = {name: options.pop(f"second_{name}") for name in ("columns", "header", "sheet")}
        if options["second"] is not None:
            options["second"] = Input(options["second"], encoding=source.encoding, **how)

    from sklearn_sts._cli import jobs

    getattr(jobs, job)(source, **options)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sklearn-sts")
def main() -> None:
    """Sentence similarity for CSV, TSV, JSON, JSON Lines, Parquet, xlsx and plain text files.

    Without FILE, each command reads standard input.
    """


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
def fit(**options: Any) -> None:
    """Learn from scored or labelled pairs, and save the model.

    With --model, that encoder's cosine joins the features.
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
@_second_table("--queries", "query", "A file of texts to look for.")
@click.option(
    "-k", type=click.IntRange(min=1), default=5, show_default=True, help="Matches per query."
)
@click.option("--reranker", metavar="FILE", help="A model from 'fit' that orders the matches.")
def search(**options: Any) -> None:
    """List the rows of FILE that are nearest to each query."""
    _run("search", options)


@main.command()
@_options(_reading, _writing, _models)
@click.option("--drop", is_flag=True, help="Write only the rows to keep, with no added columns.")
@_second_table("--against", "against", "Look for each row in this file instead.")
@click.option("--threshold", type=float, help="The least cosine, from 0 to 1; lower finds more.")
@click.option(
    "--strict/--no-strict",
    default=True,
    help="Match texts only if every difference is harmless, such as case or a misspelling.",
)
@click.option("--reranker", metavar="FILE", help="A model from 'fit' that must accept each pair.")
def dedupe(**options: Any) -> None:
    """Mark each row that repeats an earlier one, with that row's line number.

    Whole rows are compared, unless -c chooses columns.
    """
    _run("dedupe", options)


@main.command()
@_options(_reading, _writing, _models)
@click.option("--stories", metavar="FILE", help="Train a recurrent ranker on this ROCStories file.")
@click.option("--save", metavar="FILE", help="Save the model as a joblib file.")
def cloze(**options: Any) -> None:
    """Choose ending 1 or 2 for each Story Cloze item.

    Without --stories or a saved classifier, it takes the ending nearest to the context.
    """
    _run("cloze", options)
