from hypothesis import strategies as st

_KEYS = st.sampled_from(["a", "b", "c/~"])
_SMALL = st.integers(-3, 6)
_SCALARS = st.none() | st.booleans() | _SMALL | st.sampled_from([0.5, 2.0, 2**70, "", "a", "ab1", '{"a": 1}', "北京"])
json_values = st.recursive(
    _SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner), max_leaves=6
)
_TYPE = st.sampled_from(["object", "array", "string", "integer", "number", "boolean", "null"])
_PLAIN = {
    "type": _TYPE | st.lists(_TYPE, min_size=1, max_size=2, unique=True),
    "enum": st.lists(_SCALARS, min_size=1, max_size=3),
    "minimum": _SMALL,
    "exclusiveMaximum": _SMALL,
    "multipleOf": st.integers(1, 3),
    "maxLength": st.integers(0, 3),
    "minItems": st.integers(0, 2),
    "pattern": st.sampled_from(["^a", r"\d$"]),
    "uniqueItems": st.booleans(),
    "required": st.lists(_KEYS, unique=True, max_size=2),
}


def _some_of(keywords):
    names = st.lists(st.sampled_from(list(keywords)), max_size=3, unique=True)
    return names.flatmap(lambda picked: st.fixed_dictionaries({name: keywords[name] for name in picked}))


def _nested(inner):
    branches = st.lists(inner, min_size=1, max_size=2)
    holders = {
        "properties": st.dictionaries(_KEYS, inner),
        "additionalProperties": st.booleans() | inner,
        "items": inner,
    }
    return _some_of(_PLAIN | holders | {"anyOf": branches, "oneOf": branches, "allOf": branches, "not": inner})


schemas = st.recursive(_some_of(_PLAIN), _nested, max_leaves=5)
