"""The command's options and help. It imports the library only to do a job, so help is instant."""

import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

import click

from sklearn_sts import __version__


class _OneLineErrors(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except click.UsageError as error:
            error.ctx = None  # Without it, click prints the message alone.
            raise
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise
        except (ValueError, TypeError, OSError, ImportError, LookupError, MemoryError) as error:
            is_about_file = isinstance(error, OSError) and error.filename
            message = f"{error.filename}: {error.strerror}" if is_about_file else str(error)  # type: ignore[union-attr]
            raise click.ClickException(" ".join(message.split()) or type(error).__name__) from None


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
        help="A text column, by name or by position from 1. Repeat it for each.",
    ),
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether FILE has a header. By default it is detected.",
    ),
    click.option(
        "--format",
        type=click.Choice(["csv", "tsv", "jsonl", "parquet", "xlsx", "lines"]),
        help="FILE's format, if its ending does not say.",
    ),
    click.option("--encoding", default="utf-8", show_default=True, help="FILE's encoding."),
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
    click.option("--skip-unlabelled", is_flag=True, help="Leave out rows whose label is blank."),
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


def _run(options: dict[str, Any]) -> None:
    jobs = importlib.import_module("sklearn_sts._cli.jobs")
    source = jobs.Input(*(options.pop(name) for name in jobs.Input._fields))
    if source.path == "-" and sys.stdin.isatty():
        raise click.UsageError("Give a FILE, or pipe one in. See --help.")
    getattr(jobs, str(click.get_current_context().command.name))(source, **options)


@click.group(cls=_OneLineErrors, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sklearn-sts")
def main() -> None:
    """Sentence similarity for CSV, TSV, JSON Lines, Parquet, xlsx and plain text files.

    Without FILE, each command reads standard input.
    """


@main.command()
@_options(_reading, _writing, _models)
def score(**options: Any) -> None:
    """Add a similarity to each pair of texts.

    It runs from 0 to 5 by default. An encoder or --vectors gives a cosine, and a fitted model
    its own prediction.
    """
    _run(options)


@main.command()
@_options(_reading, _labels, _models)
@click.option("-o", "--output", required=True, metavar="FILE", help="The joblib file to write.")
@click.option(
    "--task",
    type=click.Choice(["auto", "scores", "labels"]),
    default="auto",
    help="'auto' takes two words, or 0 and 1, as labels.",
)
@click.option("--directional", is_flag=True, help="The first text is a reference for the second.")
def fit(**options: Any) -> None:
    """Learn from scored or labelled pairs, and save the model.

    With --model, that encoder's cosine joins the features.
    """
    _run(options)


@main.command()
@_options(_reading, _labels, _models)
def evaluate(**options: Any) -> None:
    """Measure a model against scored or labelled pairs."""
    _run(options)


@main.command()
@_options(_reading, _writing, _models)
def embed(**options: Any) -> None:
    """Add a vector to each text, or write the vectors alone to a .npy file."""
    _run(options)


@main.command()
@_options(_reading, _writing, _models)
@click.option("-q", "--query", multiple=True, help="A text to look for. May be repeated.")
@click.option("--queries", metavar="FILE", help="A file of texts to look for.")
@click.option("--query-column", type=_column, metavar="NAME|N", help="That file's text column.")
@click.option(
    "-k", type=click.IntRange(min=1), default=5, show_default=True, help="Matches per query."
)
@click.option("--reranker", metavar="FILE", help="A model from 'fit' that orders the matches.")
def search(**options: Any) -> None:
    """List the rows of FILE that are nearest to each query."""
    _run(options)


@main.command()
@_options(_reading, _writing, _models)
@click.option("--drop", is_flag=True, help="Write only the rows to keep, with no added columns.")
@click.option("--against", metavar="FILE", help="Look for each text in this file instead.")
@click.option("--against-column", type=_column, metavar="NAME|N", help="That file's text column.")
@click.option("--threshold", type=float, help="The least cosine, from 0 to 1; lower finds more.")
@click.option(
    "--strict/--no-strict",
    default=True,
    help="Keep apart texts that differ in numbers, negation or word order.",
)
@click.option("--reranker", metavar="FILE", help="A model from 'fit' that must accept each pair.")
def dedupe(**options: Any) -> None:
    """Mark each row that repeats an earlier one, with that row's line number."""
    _run(options)


@main.command()
@_options(_reading, _writing, _models)
@click.option("--stories", metavar="FILE", help="Train a recurrent ranker on this ROCStories file.")
@click.option("--save", metavar="FILE", help="Save the model as a joblib file.")
def cloze(**options: Any) -> None:
    """Choose ending 1 or 2 for each Story Cloze item.

    Without --stories or a saved classifier, it takes the ending nearest to the context.
    """
    _run(options)
