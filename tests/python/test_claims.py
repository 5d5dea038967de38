import json
import math
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import trilemma
from trilemma._values import parse_exact_value

SQUARE_BOUND = "claim square\n real x in [0, 1]\n real c in [0, 10]\n show x * (1 - x) <= c\n"


def remove_timings(value):
    if isinstance(value, dict):
        return {name: remove_timings(entry) for name, entry in value.items() if name != "seconds"}
    return list(map(remove_timings, value)) if isinstance(value, list) else value


def test_verdicts_are_a_string_enum(results):
    assert {name: result.verdict for name, result in results.items()} == {
        "mean_rises": "proved", "variance_falls": "refuted", "pinned": "refuted",
        "reciprocal": "undefined"}
    verdict = results["pinned"].verdict
    assert verdict is trilemma.Verdict.REFUTED
    assert f"{verdict} {json.dumps(verdict)}" == 'refuted "refuted"'
    assert results.met and results.seed == 1
    assert results.to_frame().loc["reciprocal", "verdict"] == "undefined"


def test_results_equal_those_of_the_program(results, claims_path, run_program, read_program_json):
    arguments = ["check", claims_path, "--trials", 2000, "--out", ""]
    assert remove_timings(results.to_dict()) == remove_timings(read_program_json(*arguments))
    assert str(results["pinned"]) in run_program(*arguments).stdout


def test_witness_is_exact_and_converts_to_numpy(results):
    witness = results["pinned"].witness
    assert witness == {"p": [Fraction(1, 4), Fraction(3, 4)], "A": {1}, "K": 2,
                       "r": [trilemma.Expression("log(8)"), 0]}
    assert type(witness["K"]) is int
    assert np.asarray(witness["p"]).dtype == np.float64
    np.testing.assert_allclose(np.array(witness["r"], dtype=float), [math.log(8), 0], rtol=1e-15)
    assert results["mean_rises"].witness is None


def test_nested_witness_values_are_converted():
    family = parse_exact_value({"u": [["1/3", "sqrt(2)"], ["-2", "0"]]})["u"]
    assert family[0][0] == Fraction(1, 3)
    np.testing.assert_allclose(np.asarray(family), [[1 / 3, 2**0.5], [-2, 0]], rtol=1e-15)


def test_family_in_a_witness_is_a_matrix():
    text = ("claim agree\n states 3\n index I in 2..2\n reward u per I\n dist share on I\n"
            " show forall i in I: forall j in I: share(i) * u(i) == share(j) * u(j)")
    result = trilemma.check_claims(text=text)["agree"]
    u, share = np.asarray(result.witness["u"]), np.asarray(result.witness["share"])
    assert u.shape == (2, 3) and result.index_sizes == {"I": 2}
    assert np.any(share[0] * u[0] != share[1] * u[1])


def test_witness_violates_the_claim_in_numpy(results):
    witness = results["variance_falls"].witness
    p, r = np.asarray(witness["p"]), np.asarray(witness["r"])
    q = p * trilemma.compute_weights(witness["p"], witness["r"], witness["K"]).midpoint
    assert q @ r**2 - (q @ r)**2 > p @ r**2 - (p @ r)**2


def test_each_certificate_verifies(results):
    for name, result in results.items():
        verification = trilemma.verify_certificate(result.certificate)
        assert (verification.claim, verification.verdict) == (name, result.verdict)
    true_show, false_show = results["pinned"].shows
    assert true_show.certificate is None
    assert trilemma.verify_certificate(false_show.certificate).witness == false_show.witness


def test_edited_certificate_is_rejected(results):
    edited = results["pinned"].certificate.replace("< 3/2", "< 2")
    for call in (trilemma.verify_certificate, trilemma.export_coq,
                 lambda text: trilemma.evaluate_expression(text, "K")):
        with pytest.raises(trilemma.RejectedError):
            call(edited)
    with pytest.raises(trilemma.InputError, match="certificate is None"):
        trilemma.verify_certificate(None)


def test_files_are_written_only_on_request(claims_path, run_program):
    result = trilemma.check_claims(claims_path, claim="pinned")["pinned"]
    assert result.certificate.path is None and list(Path().iterdir()) == []
    result.certificate.save_file("saved.json")
    assert run_program("verify", "saved.json").returncode == 0
    with pytest.raises(FileExistsError):
        result.certificate.save_file("saved.json")
    saved = trilemma.check_claims(claims_path, claim="pinned", output_directory="out")["pinned"]
    assert saved.certificate.path == Path("out/pinned.json")
    assert trilemma.verify_certificate(saved.certificate.path).verdict == "refuted"


def test_library_text_and_repeated_names():
    library_results = trilemma.check_claims("alignment-game", claim="lemma1", trials=1000)
    assert sum(library_results["lemma1"].witness["p0"]) == 1
    Path("square.claims").write_text(SQUARE_BOUND)
    assert list(trilemma.check_claims("square.claims", text=SQUARE_BOUND)) == ["square", "square~2"]


def test_assignments_and_provers():
    def get_verdict(c, **options):
        return trilemma.check_claims(text=SQUARE_BOUND, assignments={"c": c}, trials=2000,
                                     **options)["square"].verdict
    assert get_verdict(Fraction(1, 5)) == "refuted"
    assert get_verdict(0.25) == "proved"
    assert get_verdict("1/3", prove=False) == "passed"


def test_witness_can_be_assigned_to_another_claim(results):
    text = "claim copy\n states 2\n dist p\n reward r\n subset A\n pool K\n show K > 2"
    witness = results["pinned"].witness
    assert trilemma.check_claims(text=text, assignments=witness)["copy"].witness == witness


def test_game_pins_a_claim(claims_path):
    result = trilemma.check_claims(claims_path, claim="variance_falls", r_O=[0.1, 0],
                                   p0=[1, 15])["variance_falls"]
    assert result.witness["r"] == [Fraction(0.1), 0]
    assert result.witness["p"] == [Fraction(1, 16), Fraction(15, 16)]


def test_unmet_expectation_raises_with_the_witness():
    results = trilemma.check_claims(text="claim small\n pool K\n show K < 5")
    assert not results.met
    with pytest.raises(AssertionError, match="(?s)small: refuted, expected holds.*K = 5"):
        results["small"].require_met()


@pytest.mark.parametrize("text, options", [
    ("claim c\n show x > 0", {}), (SQUARE_BOUND, {"claim": "sqare"}), (SQUARE_BOUND, {"seed": -1}),
    (SQUARE_BOUND, {"trials": 2.5}), (SQUARE_BOUND, {"time": 0}), ("", {}),
    (SQUARE_BOUND, {"seed": 10**30})])
def test_errors_have_the_message_of_the_program(text, options, run_program):
    Path("input.claims").write_text(text)
    with pytest.raises(trilemma.InputError) as error:
        trilemma.check_claims("input.claims", **options)
    assert isinstance(pickle.loads(pickle.dumps(error.value)), ValueError)
    arguments = [f"--{name}={value}" for name, value in options.items()]
    assert run_program("check", "input.claims", *arguments).stderr == f"error: {error.value}\n"


@pytest.mark.parametrize("options", [
    {"source": []}, {"source": 3}, {"source": "missing.claims"}, {"source": SQUARE_BOUND},
    {"text": b"claim"}, {"text": SQUARE_BOUND, "claim": []}, {"text": SQUARE_BOUND, "shards": 2},
    {"text": SQUARE_BOUND, "assignments": ["c=1"]}])
def test_invalid_sources_are_input_errors(options):
    with pytest.raises(trilemma.InputError):
        trilemma.check_claims(**options)


def test_evaluate_expression(results):
    def evaluate_text(expression):
        return trilemma.evaluate_expression(results["pinned"].certificate, expression)
    # 2 * (1/4 * 1/2 + 3/4 * 8/9)
    assert evaluate_text("H(p, r, K)(state(1))").value == Fraction(19, 12)
    assert np.asarray(evaluate_text("2 * p")).tolist() == [0.5, 1.5]
    root = evaluate_text("sqrt(K) + 1").enclosure
    assert (Fraction(root.lo) - 1)**2 < 2 < (Fraction(root.hi) - 1)**2
    assert float(evaluate_text("sqrt(K) + 1")) == pytest.approx(2**0.5 + 1, rel=1e-15)
    assert evaluate_text("K == 2") and not evaluate_text("K == 3")
    assert evaluate_text("1 / (K - 2)").value is None
    with pytest.raises(trilemma.InputError, match="unknown"):
        evaluate_text("missing_name")


def test_export_coq_equals_the_program(results, run_program):
    certificate = results["pinned"].certificate
    certificate.save_file("pinned.json")
    coq_source = trilemma.export_coq(certificate)
    assert "Qed." in coq_source
    assert coq_source == run_program("export", "--coq", "pinned.json").stdout


def test_tighten_constant_brackets_the_maximum():
    bracket = trilemma.tighten_constant(text=SQUARE_BOUND, constant="c", trials=2000, jobs=1)
    bracket = pickle.loads(pickle.dumps(bracket))
    assert bracket.sharp and 0.249 < bracket.refuted_at < 0.25 <= bracket.holds_at < 0.251
    assert trilemma.verify_certificate(bracket.certificate).verdict == "refuted"
    assert bracket.holds.verdict == bracket.holds_by


def test_results_pickle(results):
    restored = pickle.loads(pickle.dumps(results))
    assert restored == results and restored.to_html() == results.to_html()
    result = pickle.loads(pickle.dumps(results["pinned"]))
    assert trilemma.verify_certificate(result.certificate).witness == result.witness
    assert "pinned" in result.to_html() and "variance_falls" not in result.to_html()
    assert pickle.loads(pickle.dumps(result.certificate)) == result.certificate


def test_reports_escape_titles(results):
    assert "&lt;b&gt;variance" in results.to_html()
    assert "&amp;lt;b&amp;gt;variance" in results._repr_html_()
    assert results.to_markdown().startswith("### variance")
    assert "\\begin" in results.to_latex()
