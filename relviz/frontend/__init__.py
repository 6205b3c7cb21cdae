"""The JavaScript and CSS of the views, joined here so that relviz never needs Node."""

import re
from pathlib import Path

_FOLDER = Path(__file__).resolve().parent
_IMPORT = re.compile(r'^import \{([^}]*)\} from "([^"]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


def script(entry: str) -> str:
    """One ES module made of `entry` and all that it imports. Its default export is `entry`'s names.

    Each file becomes a function, so files keep their own scopes. They may use named imports and
    exported declarations only, which eslint checks.
    """
    parts: dict[Path, str] = {}

    def include(path: Path) -> str:
        def imported(match: re.Match[str]) -> str:
            other = include((path.parent / match[2]).resolve())
            return f"const {{{match[1].replace(' as ', ': ')}}} = {other};"

        name = "$" + re.sub(r"\W", "_", str(path.relative_to(_FOLDER)))
        if path not in parts:
            source = _IMPORT.sub(imported, path.read_text("utf-8"))
            exports = ", ".join(match[2] for match in _EXPORT.finditer(source))
            body = _EXPORT.sub(r"\1", source)
            parts[path] = f"const {name} = (() => {{\n{body}return {{ {exports} }};\n}})();\n"
        return name

    main = include(_FOLDER / entry)
    return f"{''.join(parts.values())}const main = {main};\nexport default main;\n"


def styles(*sheets: str) -> str:
    """The common style sheets, followed by `sheets`."""
    names = ("common/base.css", "matrix/matrix.css", *sheets)
    return "\n".join((_FOLDER / name).read_text("utf-8") for name in names)
