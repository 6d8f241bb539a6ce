import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors import SafetensorError
from safetensors.numpy import load, save

from sklearn_sts._core.tensor_files import read_tensors

SAVED = save({"a": np.arange(6, dtype="f4").reshape(2, 3), "b": np.arange(4, dtype="i2")})
NUMBERS = st.integers(-9, 33) | st.sampled_from([2**63, 10**30, 1.0, None, "2"])
CHANGES = {
    "dtype": st.sampled_from(["F32", "F16", "I16", "I17", "U8", "F64", "BOOL", "F", "", 4]),
    "shape": st.lists(NUMBERS, max_size=3) | NUMBERS,
    "data_offsets": st.lists(NUMBERS, max_size=3),
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "f.safetensors"


@given(st.sampled_from("ab"), st.fixed_dictionaries({}, optional=CHANGES), st.integers(0, 1))
def test_fuzzed_header_gives_what_safetensors_gives_or_names_the_file(path, name, change, n_lost):
    end = 8 + int.from_bytes(SAVED[:8], "little")
    header = json.loads(SAVED[8:end])
    header[name] |= change
    text = json.dumps(header).encode()
    content = len(text).to_bytes(8, "little") + text + SAVED[end : len(SAVED) - n_lost]
    path.unlink(missing_ok=True)
    path.write_bytes(content)
    try:
        expected = load(content)
    except SafetensorError:
        with pytest.raises(ValueError, match=r"f\.safetensors is damaged"):
            read_tensors(path)
    else:
        np.testing.assert_equal(read_tensors(path)[0], expected)
