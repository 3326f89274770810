import numpy as np
import pytest

from listn import compiled
from listn.compiled import aligned, load_numba
from listn.simd import dot, load, padded, prefetch, store


@pytest.mark.parametrize(("dtype", "columns"), [(np.float32, 101), (np.float64, 3)])
def test_rows_in_registers_compute_as_numpy_does(dtype, columns):
    width = padded(columns)

    @load_numba().njit
    def mix(table, out):
        prefetch(table, 2, width)
        first, last = load(table, 0, width), load(table, np.uint32(2), width)
        first += last * 2
        first -= 1 - last
        store(out, 1, first / last * first + 0.5)
        return dot(first, last)

    table, out = aligned((3, width), dtype), np.zeros((3, width), dtype)
    table[:] = np.random.default_rng(0).uniform(1, 2, table.shape)
    first = table[0] + 3 * table[2] - 1
    assert mix(table, out) == pytest.approx(first @ table[2], rel=1e-5)
    np.testing.assert_allclose(out[1], first**2 / table[2] + 0.5, rtol=1e-5)
    assert not out[::2].any() and table.ctypes.data % 64 == 0 and 0 <= width - columns < 8


def test_compiled_code_is_kept_apart_by_its_width_and_by_the_source_of_rows(tmp_path, monkeypatch):
    def name(width):
        return compiled.compiled(lambda: width)._cache._cache_file._index_name

    names = {name(8), name(8), name(16)}
    (tmp_path / "simd.py").write_text("edited")
    monkeypatch.setattr(compiled, "__file__", str(tmp_path / "compiled.py"))
    assert len(names) == 2 and name(8) not in names


def test_threads_that_race_to_compile_a_loop_look_for_the_same_code():
    def loop():
        pass

    first, second = (compiled._compile.__wrapped__(loop, False) for _ in range(2))
    assert first._cache._cache_file._index_name == second._cache._cache_file._index_name
