"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from examiner_app.storage.locations import locate_scheme

type Command = Callable[..., Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

bundle_option = click.option("--bundle", type=FOLDER, help="Use this bundle, not your default.")
fast_option = click.option("--fast", is_flag=True, help="Rank by the words view alone.")
scheme_option = click.option(
    "--scheme",
    metavar="NAME",
    help="Classify by green-plastics, by a scheme of your own, or by a scheme's CSV.",
)


def bundle_or_scheme(bundle: Path | None, scheme: str | None) -> Path | None:
    if bundle and scheme:
        raise click.UsageError("Give --bundle or --scheme, not both.")
    return locate_scheme(scheme) if scheme else bundle


def _pairs(context: click.Context, option: click.Parameter, text: str | None) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in text.split(",")] if text else []
    if not all(field.strip() and column.strip() for field, _, column in pairs):
        raise click.BadParameter("write it as title=2,abstract=Summary")
    return {field.strip().lower(): column for field, _, column in pairs}


columns_option = click.option(
    "--columns",
    metavar="FIELD=COLUMN,...",
    callback=_pairs,
    help="A table's columns for id, title, abstract, claims, description, cpc or ipc: "
    "by heading or position. Remembered for tables with the same headings.",
)


def format_option(*formats: str) -> Callable[[Command], Command]:
    return click.option(
        "--format", "form", type=click.Choice(formats), default=formats[0], show_default=True
    )


class TakesCorpusFiles(click.Command):
    """Lets `--corpus` take several files at once, as a shell pattern gives them."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        spread: list[str] = []
        for argument in arguments:
            follows_a_corpus = spread[-2:-1] == ["--corpus"] or "".join(spread[-1:]).startswith(
                "--corpus="
            )
            is_file = argument == "-" or not argument.startswith("-")
            spread += ["--corpus", argument] if follows_a_corpus and is_file else [argument]
        return super().parse_args(context, spread)
