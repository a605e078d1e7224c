"""The tokenizer rules, with real tokenizers."""

import json
import unicodedata
from collections import defaultdict

import pytest
import tokenizers
from support import NFC_NAME, NFD_NAME, data_folder, downloaded

from textlint_unicode.tokenizer.adapter import load
from textlint_unicode.tokenizer.sources import companion

BERT, XLMR, GPT2 = "google-bert/bert-base-uncased", "FacebookAI/xlm-roberta-base", "openai-community/gpt2"
MATRIX = [
    *[
        BERT,
        XLMR,
        GPT2,
        "FacebookAI/roberta-base",
        "google-t5/t5-small",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
    ],
    *[f"google-bert/bert-base-{kind}" for kind in ("cased", "multilingual-cased", "chinese")],
    "sentence-transformers/all-MiniLM-L6-v2",
]


def values(*texts):
    return "".join(json.dumps({"t": text}) + "\n" for text in texts)


def found(project, name, rule, *flags):
    return project.findings("--tokenizer", downloaded(name) if "/" in name else name, "--select", rule, *flags)


@pytest.mark.parametrize("name", MATRIX)
def test_the_measured_matrix(project, name):
    matrix = json.loads(data_folder("tokenizer-matrix.json").read_bytes())
    measured = matrix["results"][name.partition("/")[2]]
    project.write({f"{pair}.jsonl": values(*texts) for pair, texts in matrix["pairs"].items()})
    findings = [f for f in found(project, name, "token-collapse") if f["details"]["unit"] == "value"]
    stages = {
        f["path"].removesuffix(".jsonl"): f["details"]["stage"].replace("-", "_").replace(" ", "_") for f in findings
    }
    assert stages == {pair: result["stage"] for pair, result in measured.items() if result["same_ids"]}
    for pair, texts in matrix["pairs"].items():
        assert [ids[:24] for ids in load(name).ids_of_each(texts)] == measured[pair]["ids"]


@pytest.mark.parametrize("name", [BERT, XLMR, GPT2])
def test_groups_equal_brute_force(project, name):
    texts = []
    for path in sorted(data_folder("datasets/xcopa").glob("*/test.*.jsonl")):
        texts += [value for line in path.open("rb") for value in json.loads(line).values() if isinstance(value, str)]
    questions = [
        json.loads(line)["turns"][0]["content"] for line in data_folder("datasets/ru-arena/question.jsonl").open("rb")
    ]
    texts += [*questions, *(unicodedata.normalize("NFD", text) for text in questions[::9])]
    texts += [f"  {text}".replace(" ", "   ", 30) for text in questions[::7]]
    texts += [f"{questions[0]} {text}" for text in texts[:3000]]  # A template: these share their first ids.
    library = tokenizers.Tokenizer.from_file(companion(downloaded(name), "tokenizer.json"))
    library = library.compile() if hasattr(library, "compile") else library
    groups = defaultdict(set)
    for text, encoding in zip(texts, library.encode_batch(texts, add_special_tokens=False), strict=True):
        groups[tuple(encoding.ids)].add(text)
    findings = found(project.write({"a.jsonl": values(*texts)}), name, "token-collapse")
    ours = [{texts[at["record"] - 1] for at in (f, *f["related"])} for f in findings if f["details"]["unit"] == "value"]
    expected = [group for group in groups.values() if len(group) > 1]
    assert sorted(map(sorted, ours)) == sorted(map(sorted, expected))
    assert bool(expected) == (name != GPT2)


def test_words_collapse_unless_only_case_differs(project):
    project.write({"a.txt": "The cat, the Cat.\nэто (мой) дом\nа это «Мои»\n"})
    (finding,) = found(project, BERT, "token-collapse")
    assert (finding["line"], finding["column"], finding["text"], finding["related"][0]["line"]) == (
        3,
        8,
        "Мои",
        2,
    )
    assert finding["details"]["ids"] == load(BERT).ids("мой") and finding["details"]["stage"] == "normalizer"


def test_built_in_normalizers_need_no_download(project):
    project.write({"a.txt": f"{NFC_NAME}\n", "b.csv": f"name\n{NFD_NAME}\n"})
    flags = [
        "--select",
        "token-collapse",
        "--tokenizer",
        "builtin:bert-uncased",
        "--tokenizer",
        "builtin:nfkc",
    ]
    assert project.findings(*flags, env={"HF_HUB_OFFLINE": "1"}) == []
    findings = project.findings(*flags, "--across-files", env={"HF_HUB_OFFLINE": "1"})
    assert len(findings) == 4
    assert all("normalizer only" in f["message"] and f["details"]["ids"] is None for f in findings)


def test_loss_is_counted_and_ranked(project):
    project.write({"a.txt": "🙂 ☃ ☂ ☄ ☠ ☢ ☣\n" + "so 😡 a\u200bb\n" * 3 + "x" * 101})
    findings = {f["text"]: f for f in found(project, BERT, "token-loss")}
    assert (findings["😡"]["details"]["count"], findings["😡"]["line"]) == (3, 2)
    assert "dropped" in findings["\u200b"]["message"] and "unknown" in findings["x" * 101]["message"]
    assert project.run("check", "--tokenizer", BERT, "--select", "token-loss").out.startswith("a.txt:2:")


def test_a_model_without_an_unknown_token_drops_input(project):
    (finding,) = found(project.write({"a.txt": "a\x04b"}), "HuggingFaceTB/SmolLM2-135M-Instruct", "token-loss")
    assert "U+0004" in finding["message"] and "dropped" in finding["message"]


@pytest.mark.parametrize("language", ["tha", "amh", "cmn_hans"])
def test_an_uncovered_language_gets_one_sentence(project, language):
    project.write({"a.txt": (data_folder("udhr") / f"{language}.txt").read_bytes()})
    (finding,) = found(project, BERT, "token-loss,token-collapse")
    assert "does not cover" in finding["message"]


def test_divergence(project):
    (finding,) = found(project.write({"a.txt": "a cafe\u0301, a cafe\u0301"}), GPT2, "token-divergence")
    assert finding["details"]["tokens"] == [len(load(GPT2).ids(word)) for word in ("cafe\u0301", "caf\xe9")]
    assert finding["details"]["count"] == 2
    assert found(project, BERT, "token-divergence") == []


def test_special_tokens(project):
    project.write({"a.jsonl": values("<b>fine</b>", "end</s> and x\uff1c\uff0f\uff53\uff1ey")})
    assert [(f["record"], f["text"]) for f in found(project, XLMR, "special-token")] == [
        (2, "</s>"),
        (2, "\uff1c\uff0f\uff53\uff1e"),
    ]


def test_truncation_counts_the_special_tokens(project):
    project.write({"a.jsonl": values("one two three yes", "one two three no")})
    assert len(found(project, BERT, "token-truncation", "--max-tokens", 5)) == 1
    assert found(project, BERT, "token-truncation", "--max-tokens", 6) == []


WORDS = ["Hello", ",", "tea", "<|endoftext|>", "<|unk|>"]


@pytest.mark.parametrize(
    "vocabulary",
    [json.dumps({word: n for n, word in enumerate(WORDS)}), "\ufeff" + "\r\n".join(WORDS)],
    ids=["map", "lines"],
)
def test_word_vocabularies(project, vocabulary):
    project.write({"sub/words": vocabulary, "a.txt": "Hello, cake <|endoftext|> tea"})
    project.write({"textlint-unicode.toml": 'tokenizer = "sub/words"\nselect = ["token-loss", "special-token"]'})
    assert project.spots("a.txt", keys=["rule", "text"]) == [
        ("token-loss", "cake"),
        ("special-token", "<|endoftext|>"),
    ]


def test_a_file_or_folder(project):
    path = companion(downloaded(BERT), "tokenizer.json")
    project.write({"a.txt": "año ano"})
    for name in (path, path.removesuffix("tokenizer.json")):
        assert len(project.findings("--tokenizer", name)) == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("nobody/no-such-model", None, "out of reach"),
        ("not a name", None, "not a model name"),
        ("builtin:gpt", None, "builtin:nfkc"),
        ("t.json", None, "no such file"),
        ("t.json", '{"model": ', "broken"),
        ("t.json", '{"model": {"type": "Other"}}', "broken"),
        ("t.txt", "a\nb\n", "unknown token"),
    ],
)
def test_a_tokenizer_that_does_not_load(project, name, content, message):
    project.write({"a.txt": "e\u0301"} | ({name: content} if content else {}))
    done = project.run("check", "a.txt", "--fix", "--tokenizer", name, env={"HF_HUB_OFFLINE": "1"})
    assert done.returncode == 2 and message in done.err and project.read("a.txt") == "e\u0301"


def test_a_tokenizer_rule_without_a_tokenizer(project):
    assert project.run("check", "--select", "token-loss").returncode == 2


def test_surrogates_and_huge_values_do_not_stop_the_run(project):
    project.write({"a.jsonl": values("cut \ud83d", "word " * 10_000_000, "año", "ano") + "{broken 🙂\n"})
    spots = project.spots("--tokenizer", downloaded(BERT), keys=["rule", "record"])
    assert spots == [("lone-surrogate", 1), ("token-collapse", 4), ("token-loss", 5)]
