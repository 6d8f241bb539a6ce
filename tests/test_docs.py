"""Every example in a docstring, the README and the manual runs."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest
from conftest import need, need_data, need_hub
from estimators import NAMES, check_needs
from samples import ROOT

import sklearn_sts

PUBLIC = {}
for name in sklearn_sts.__all__:
    found = getattr(sklearn_sts, name)
    members = {
        f"{name}.{member}": getattr(found, member) for member in getattr(found, "__all__", ())
    }
    PUBLIC |= members or {name: found}
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS = {
    "fetch_": need_data,
    "PretrainedEncoder(": lambda: need_hub("onnxruntime", "sentence_transformers"),
    "import Transformer": lambda: need_hub("transformers"),
    "Spacy": lambda: need("spacy"),
    "en_core_web_sm": lambda: need("en_core_web_sm"),
    "Display": lambda: need("matplotlib"),
    "dask": lambda: need("dask.dataframe"),
    **{
        f"{name}(": lambda name=name: check_needs(name)
        for name in NAMES
        if name != "PretrainedEncoder"
    },
}


BLOCK = re.compile(r"^```(python|console)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.S | re.M)
COMPILE_NOTICE = re.compile(r"sklearn_sts: compiling.*\n")
DECIMAL = re.compile(r"[-+]?\d+\.\d*")


def assert_prints(printed, shown):
    """Compare the words exactly, and the decimals closely, as processors round differently."""
    assert DECIMAL.sub(" ", printed).split() == DECIMAL.sub(" ", shown).split()
    found, expected = (
        [float(number) for number in DECIMAL.findall(text)] for text in (printed, shown)
    )
    assert found == pytest.approx(expected, rel=0.05, abs=0.03)


def check_needs_of(code):
    for mark, check in NEEDS.items():
        if mark in code:
            check()


@pytest.mark.parametrize(
    "name", [name for name in PUBLIC if not name.endswith(("pearson_scorer", "spearman_scorer"))]
)
def test_docstring_example(name):
    found = PUBLIC[name]
    namespace = {**vars(sys.modules[found.__module__])}
    test = doctest.DocTestParser().get_doctest(found.__doc__, namespace, name, None, None)
    check_needs_of("".join(example.source for example in test.examples))
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted
    assert not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch, capsys):
    """Blocks marked python or console run; those marked sh only set up. Text blocks are output."""
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    check_needs_of("".join(code for _, code, _ in blocks))
    shutil.copytree(ROOT / "data", tmp_path / "data", ignore=shutil.ignore_patterns("downloads"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    namespace = {"__name__": "page"}
    for language, code, shown in blocks:
        if language == "python":
            exec(code, namespace)
            assert_prints(capsys.readouterr().out, shown)
            continue
        commands = " && ".join(re.findall(r"^\$ (.*)", code, re.M))
        done = subprocess.run(f"({commands}) 2>&1", shell=True, stdout=subprocess.PIPE, text=True)
        assert done.returncode == 0, done.stdout
        assert_prints(COMPILE_NOTICE.sub("", done.stdout), shown)
    for target in re.findall(r"\]\(((?!http)[^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("script", ["duplicate_questions", "grade_answers", "faq_search"])
def test_worked_example(script):
    need_data("sts")
    done = subprocess.run(
        [sys.executable, ROOT / "examples" / f"{script}.py"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert re.search(r"0\.\d\d", done.stdout)
