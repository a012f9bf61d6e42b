from hypothesis import strategies as st

keys = st.text(max_size=6) | st.sampled_from(["//", "/*", "a,]", '"', "\\", "é", "😀"])
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | keys
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner, max_size=4), max_leaves=15
)


def members(value, path=()):
    """Every path in a value, with what stands there."""
    yield path, value
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, member in inner:
        yield from members(member, (*path, step))
