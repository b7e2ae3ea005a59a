"""Mends the names in models of format version 2, some of which hold UTF-8 that was read as Windows-1252."""

from collections.abc import Sequence

from svmcv.data.schema import Schema


def with_names_repaired(schema: Schema) -> Schema:
    """Undo the garbling of a model's names, so that it finds them in the file that it was trained on."""
    titles = [schema.label or "", schema.id or "", *(column.name for column in schema.columns)]
    categories = (name for column in schema.columns for name in column.categories or ())
    if all(_as_utf8(name, lost_bytes=0) == name for name in (*titles, *schema.classes, *categories)):
        return schema
    label, row_id, *names = _repaired(titles)
    columns = tuple(
        column._replace(name=name, categories=column.categories and _repaired(column.categories))
        for column, name in zip(schema.columns, names, strict=True)
    )
    return schema._replace(columns=columns, label=label or None, id=row_id or None, classes=_repaired(schema.classes))


def _repaired(names: Sequence[str]) -> tuple[str, ...]:
    """A name whose right spelling is there too stays garbled, since each of the two has a code of its own."""
    taken = set(names)
    return tuple(name if (right := _as_utf8(name, lost_bytes=len(name))) in taken else right for name in names)


def _as_utf8(name: str, lost_bytes: int) -> str:
    """The name as it was written. Its bytes A0 were stored as spaces or stripped, and so many are put back."""
    if name.isascii() or name.encode("cp1252", "replace").decode("cp1252") != name:
        return name
    content = name.encode("cp1252")
    for _ in range(lost_bytes + 1):
        try:
            return content.decode()
        except UnicodeDecodeError as error:
            if content[error.end : error.end + 1].strip():
                break
            content = content[: error.end] + b"\xa0" + content[error.end + 1 :]
    return name
