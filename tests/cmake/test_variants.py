import json
import re
import shutil

import pytest
from harness import example

SHOW = """
    extern "C" int printf(const char*, ...);
    int main(int, char** v) {
      return printf("%d|%d|%s\\n", (int)sizeof(TYPE), ROWS + LIB, v[1]) < 0;
    }
"""
BODY = """
    add_library(settings INTERFACE)
    target_compile_definitions(settings INTERFACE LIB=1000)
    gpu_sharding_add_matrix(g COMMAND {variant} {n})
    gpu_sharding_variants(g PARAMS type tile SOURCES show.cpp
                          DEFINITIONS TYPE={type} ROWS={tile[0]} LINK_LIBRARIES settings)
    gpu_sharding_param(g type VALUES char "long long")
    gpu_sharding_param(g tile VALUES "(1,2)" "(3,4)")
    gpu_sharding_param(g n VALUES 5 6)
    gpu_sharding_invalid(g WHEN "tile[0] == 3 and (type == 'char' or n == 5)")
    gpu_sharding_level(g L0 FILTER "type == 'char'")
"""


def programs(project, prefix):
    return {
        p.name for p in project.build.rglob(f"{prefix}.*") if p.is_file() and p.stat().st_mode & 1
    }


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja Multi-Config"])
def test_a_level_builds_only_its_variants_and_a_missing_one_names_its_target(project, generator):
    project.write("sub/show.cpp", SHOW)
    project.write("sub/CMakeLists.txt", BODY)
    result = project.declare("add_subdirectory(sub)", "CXX").cmake("-G", generator).ok()
    assert "3 variants: L0 needs 1, L1 needs 3" in result.stdout and result.stderr == ""
    project.make("--target", "gpu_sharding_build_L0")
    assert programs(project, "g") == {"g.char.1x2"}
    assert "1|1001|6" in project.ctest("-V", "-L", "L0", "-C", "Debug").ok().stdout

    result = project.ctest("--output-on-failure", "-R", "3x4", "-C", "Debug").failed()
    project.make("--target", re.findall(r"--target (\S+)", result.stdout)[0])
    assert "8|1003|6" in project.ctest("-V", "-R", "3x4", "-C", "Debug").ok().stdout
    project.make()
    assert len(programs(project, "g")) == 3


def test_a_variant_that_is_not_built_fails_even_if_it_is_expected_to(project):
    project.write("show.cpp", SHOW)
    project.declare(BODY + "gpu_sharding_xfail(g)", "CXX").cmake().ok()
    assert set(project.ctest(wrapper="true").failed().verdicts.values()) == {"Failed"}


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("PARAMS type tile", "PARAMS tpye tile", "did you mean 'type'?"),
        ("PARAMS type tile", "PARAMS type", "list in PARAMS every parameter"),
        ("COMMAND {variant}", "COMMAND show", "write {variant}"),
        ("n VALUES 5 6", "n COMMAND true", "not known until ctest starts"),
        ("SOURCES show.cpp", "", "SOURCES is missing"),
    ],
)
def test_a_mistake_stops_the_configure(project, old, new, message):
    project.declare(BODY.replace(old, new)).cmake().failed("CMakeLists.txt:13", message)


MARKED = """
    gpu_sharding_add_matrix(g COMMAND {{variant}})
    gpu_sharding_param(g kind VALUES any {marks})
    foreach(arch {marks})
      gpu_sharding_mark(g PARAM kind VALUES ${{arch}} ARCH ${{arch}})
    endforeach()
    gpu_sharding_variants(g PARAMS kind SOURCES kernel.{extension})
"""


def compiled_for(project, pattern):
    commands = json.loads((project.build / "compile_commands.json").read_text())
    return {
        re.findall(r"KIND=(\S+)", entry["command"])[0]: set(re.findall(pattern, entry["command"]))
        for entry in commands
    }


@pytest.mark.once
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.slow
def test_marks_limit_the_cuda_architectures_of_a_variant(project):
    project.write("kernel.cu", "__global__ void k() {}\nint main() {}")
    project.declare(MARKED.format(marks="80 89+ 90a 120", extension="cu"), "CUDA")
    project.cmake("-DCMAKE_CUDA_ARCHITECTURES=80;90-real", "-DCMAKE_EXPORT_COMPILE_COMMANDS=1").ok()
    expected = {"any": {"80", "90"}, "80": {"80"}, "89+": {"90"}, "90a": {"90a"}}
    assert compiled_for(project, r"sm_(\w+)") == expected
    project.ctest("--output-on-failure", "-R", "120", target_cc=120).failed(
        "CMAKE_CUDA_ARCHITECTURES"
    )


@pytest.mark.once
@pytest.mark.skipif(not shutil.which("hipcc"), reason="needs hipcc")
@pytest.mark.slow
def test_marks_limit_the_hip_architectures_of_a_variant(project):
    project.write(
        "kernel.hip", "#include <hip/hip_runtime.h>\n__global__ void k() {}\nint main() {}"
    )
    project.declare(MARKED.format(marks="gfx90a gfx942", extension="hip"), "CXX")
    flags = ["-DCMAKE_HIP_ARCHITECTURES=gfx90a;gfx1030", "-DCMAKE_EXPORT_COMPILE_COMMANDS=1"]
    project.cmake(*flags, "-DCMAKE_CXX_COMPILER=hipcc", "-DCMAKE_CXX_FLAGS=").ok()
    expected = {"any": {"gfx90a", "gfx1030"}, "gfx90a": {"gfx90a"}}
    assert compiled_for(project, r"offload-arch=(\w+)") == expected
    project.make("--target", "g.gfx90a")
    assert set(
        re.findall(rb"amdhsa--(gfx[0-9a-f]+)", (project.build / "g.gfx90a").read_bytes())
    ) == {b"gfx90a"}


@pytest.mark.once
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.slow
def test_the_example_builds_exactly_what_l0_runs_and_at_most_a_quarter(tmp_path):
    project = example(tmp_path, "variants")
    [total] = re.findall(r"(\d+) variants", project.cmake().ok().stdout)
    project.make("--target", "gpu_sharding_build_L0")
    # The stand-in driver runs no kernel, so each program gets as far as its first CUDA call.
    result = project.ctest("-L", "L0", "--output-on-failure")
    assert result.stdout.count("CUDA error") == len(result.verdicts) > 0
    ran = set(re.findall(r"To reproduce: .*/(scan\.\S+)", result.stdout))
    assert ran == programs(project, "scan") and 4 * len(ran) <= int(total)


def test_a_level_builds_the_targets_that_a_parameter_names(project):
    project.write("k.cpp", "int main() {}")
    body = """
        foreach(n 1 2 3)
          add_executable(k_${n} k.cpp)
        endforeach()
        gpu_sharding_add_matrix(g COMMAND $<TARGET_FILE_DIR:k_1>/k_{n})
        gpu_sharding_param(g n VALUES 1 2 3)
        gpu_sharding_level(g L0 FILTER "n == 2")
    """
    project.declare(body, "CXX").cmake().ok()
    project.make("--target", "gpu_sharding_build_L0")
    assert project.ctest("-L", "L0").ok().verdicts == {"g/n=2": "Passed"}
    assert not (project.build / "k_3").exists()
