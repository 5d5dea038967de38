"""The pytest plugin, the examples in the documentation, and the example notebook."""

import re
from pathlib import Path

import nbclient
import nbformat
import pytest


def test_plugin_makes_one_test_for_each_claim(run_python):
    Path("models.claims").write_text("model pools\n pool K\n")
    Path("paper.claims").write_text(
        'import "models.claims"\nclaim positive\n use pools\n show K > 0\n'
        "claim small\n use pools\n show K < 5\n"
        "claim known\n use pools\n show K < 3\n expect refuted\n")
    output = run_python("-m", "pytest", "-v", "--trilemma-jobs=1", "--trilemma-seed=2").stdout
    for line in ("paper.claims::positive PASSED", "paper.claims::small FAILED",
                 "paper.claims::known PASSED", "small: refuted, expected holds", "with   K = 5",
                 "paper.claims:5", "1 failed, 2 passed"):
        assert line in output


def test_plugin_reports_a_syntax_error(run_python):
    Path("paper.claims").write_text("claim broken\n show x > 0\n")
    process = run_python("-m", "pytest", "-p", "trilemma.pytest_plugin")
    assert process.returncode == pytest.ExitCode.INTERRUPTED
    assert "paper.claims:2" in process.stdout and "Traceback" not in process.stdout


@pytest.mark.parametrize("page", ["README.md", "docs/guide/python.md"])
def test_documented_examples_run(page, repository):
    blocks = re.findall(r"(?s)```python\n(.*?)```", (repository / page).read_text())
    namespace = {"__name__": "example"}
    for block in blocks:
        exec(block, namespace)
    assert namespace["game"].limit.support in ([1], ["thorough"])


def test_example_notebook_executes(repository, tmp_path, monkeypatch):
    for variable in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / "jupyter"))
    notebook = nbformat.read(repository / "examples/tour.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("%%trilemma\nclaim broken\n show x > 0",
                                                    metadata={"tags": ["raises-exception"]}))
    nbclient.NotebookClient(notebook, timeout=300, startup_timeout=300).execute()

    def get_page(source_part):
        [cell] = [cell for cell in notebook.cells
                  if cell.cell_type == "code" and source_part in cell.source]
        return cell.outputs[-1].data["text/html"]

    claims_page = get_page("%%trilemma results")
    assert "verdict refuted" in claims_page and "verdict proved" in claims_page
    assert "Masses by round" in get_page("run_game(")
    error_output = str(notebook.cells[-1].outputs)
    assert "UsageError" in error_output and "<text>:3" in error_output
