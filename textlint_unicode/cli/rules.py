import argparse
import sys
import textwrap

from ..model import Error, Rule
from ..report.terminal import Style
from ..rules import RULES
from ..run.config import unknown
from ..unicode.display import visible

USAGE = "[NAME]"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the rule to explain")


def run(options: argparse.Namespace) -> int:
    style = Style(sys.stdout)
    if options.name is None:
        for rule in RULES.values():
            print(f"{style(f'{rule.name:<24}', 'bold')} {rule.when:<10} {rule.summary}")
    elif options.name in RULES:
        print(_explained(RULES[options.name], style))
    else:
        raise Error(unknown("rule", options.name, RULES))
    return 0


def _explained(rule: Rule, style: Style) -> str:
    example = visible(rule.example)
    escaped = ascii(rule.example)[1:-1]
    return (
        f"{style(rule.name, 'bold')} ({rule.when})\n\n{rule.summary}.\n\n"
        f"{textwrap.fill(rule.details, min(style.width, 100), break_on_hyphens=False)}\n\n"
        f"Example:\n    {example}" + (f"\n    {style(escaped, 'dim')}" if escaped != example else "")
    )
