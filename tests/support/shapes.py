"""Checks that JSON has at least the fields of a shape, with their types."""

EMOTIONS = [
    *("anger", "sadness", "love", "optimism", "joy"),
    *("pride", "fear", "amusement", "other_positive", "other_negative"),
]
NUMBER = int | float


def each(names, kind):
    return dict.fromkeys(names.split() if isinstance(names, str) else names, kind)


def conforms(value, shape, place="$"):
    """A shape is a type, a dict of shapes, or a list of the one shape that all items have."""
    if isinstance(shape, dict):
        assert isinstance(value, dict), f"{place} is {value!r}"
        for name, kind in shape.items():
            assert name in value, f"{place} has no {name}"
            conforms(value[name], kind, f"{place}.{name}")
    elif isinstance(shape, list):
        assert isinstance(value, list), f"{place} is {value!r}"
        assert value, f"{place} is empty, so its items cannot be checked"
        for number, item in enumerate(value):
            conforms(item, shape[0], f"{place}[{number}]")
    else:
        assert type(value) in getattr(shape, "__args__", [shape]), f"{place} is {value!r}"
