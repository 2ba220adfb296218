"""Write api.md from the docstrings of the public names: python docs/build_reference.py"""

import inspect
import re
from pathlib import Path

import docstring_parser

import edgegauge as eg

PAGE = Path(__file__).with_name("api.md")
OPENING = """# Python reference

Every public function and result, from its docstring; `help(eg.score)` shows the same, and `edgegauge COMMAND --help`
lists a command's options. `make reference` writes this page.

```python
import edgegauge as eg

scene = eg.scene("circle", size=96, blur=1, snr=6)
quality = eg.score(eg.detect(scene.image, "canny:sigma=2"), scene.truth)
edges = eg.detect(scene.image, "canny:sigma=2", threshold=quality.threshold)
assert eg.score(edges, scene.truth).eqs == quality.eqs
```

- **Commands and functions match.** A command calls the function of its name, and `--truth-kind` is `truth_kind=`.
  Lengths gain `_px`: `--reach` is `reach_px=`, and the quality score's `--tolerance` is `tolerance_px=`. `--jobs` and
  `--cluster` become `executor=`. `detect` on a folder is `detect_folder`, `bench --human` is `human_agreement`, and a
  report's `--out` is `write_report`.
- **Results** are frozen, and equal only when all their figures are. Their attributes mirror the keys that `--json`
  prints, and `to_dict()` gives that object. Printing one gives its headline, a notebook shows its table, and
  `figure()` draws its chart with Matplotlib.
- **A threshold** is in its detector's own units in every command, so one that `compare` or `predict` prints can go to
  `detect`. A pixel is an edge when its strength is at least the threshold, which must be above zero.
- **Notes** go to the logger `edgegauge` and to the result's `notes`. Bad input raises `InputError`.

The names on this page and the module [`statistical`](statistical.md) are the public interface.
Other modules may change.
"""


def public():
    """The public functions, then the public classes, by name."""
    named = {name: getattr(eg, name) for name in sorted(eg.__all__) if not name.startswith("_")}
    return {name: item for kind in (inspect.isfunction, inspect.isclass) for name, item in named.items() if kind(item)}


def parsed(item):
    return docstring_parser.parse(inspect.getdoc(item) or "", docstring_parser.DocstringStyle.NUMPYDOC)


def _call(name, item):
    bare = [
        parameter.replace(annotation=inspect.Parameter.empty)
        for parameter in inspect.signature(item).parameters.values()
        if parameter.name != "self"
    ]
    text = str(inspect.Signature(bare))
    return name + re.sub(r"=\((?:[^()]{30,})\)", "=(...)", text)


def _cell(text):
    return " ".join((text or "").split()).replace("|", "\\|")


def _methods(name, item):
    own = {} if inspect.isfunction(item) else vars(item)
    for method, function in own.items():
        if inspect.isfunction(function) and function.__doc__ and not method.startswith("_"):
            yield f"- `{_call(method, function)}`: {_cell(parsed(function).short_description)}"


def _section(name, item):
    about, blocks = parsed(item), [f"### {name}"]
    if inspect.isfunction(item):
        blocks.append(f"`{_call(name, item)}`")
    blocks.append("\n\n".join(inspect.getdoc(item).split("\n---")[0].split("\n\n")[: -1 if about.meta else None]))
    for kind, title in (("param", "Parameter"), ("attribute", "Attribute")):
        rows = [
            f"| `{entry.arg_name.replace(', ', '`, `')}` | {_cell(entry.description)} |"
            for entry in about.params
            if entry.args[0] == kind
        ]
        blocks += ["\n".join([f"| {title} | Meaning |", "|---|---|", *rows])] if rows else []
    blocks += [f"Returns `{entry.type_name}`. {_cell(entry.description)}".strip() for entry in about.many_returns]
    blocks.append("\n".join(_methods(name, item)))
    if examples := inspect.getdoc(item).partition("Examples\n--------\n")[2]:
        blocks.append(f"```pycon\n{examples}\n```")
    return "\n\n".join(filter(None, blocks)).replace("see Reading.", "see [Reading](#reading).")


def page():
    """The whole page."""
    parts = [OPENING.strip()]
    for title, kind in (("Functions", inspect.isfunction), ("Results and other classes", inspect.isclass)):
        chosen = {name: item for name, item in public().items() if kind(item)}
        parts += [f"## {title}", " · ".join(f"[{name}](#{name.lower()})" for name in chosen)]
        parts += [_section(name, item) for name, item in chosen.items()]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
