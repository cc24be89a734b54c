import json
from importlib import resources

import pytest
from helpers import ROOT

from wellkept.inference import judge as judging
from wellkept.inference import screen
from wellkept.inference.catalog import EMBEDDER, JUDGE
from wellkept.inference.embedder import onnx_embedder
from wellkept.inference.files import PinnedFiles
from wellkept.inference.judge import LASTING_SURE, OUTDATES_SURE, OUTDATES_UNSURE, Judge
from wellkept.inference.questions import what_it_asks
from wellkept.models.settings import load_settings

# `python -m training.export` writes what torch makes of these texts.
REFERENCE = json.loads((ROOT / "training/data/reference.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def judge(real_models):
    return Judge(PinnedFiles(JUDGE, load_settings().model_dir))


@pytest.fixture(scope="module")
def embedder(real_models):
    return onnx_embedder(PinnedFiles(EMBEDDER, load_settings().model_dir))


def test_the_change_reader_agrees_with_torch(judge):
    for row in REFERENCE["outdates"]:
        assert judge.outdates(row["older"], row["newer"]) == pytest.approx(row["probability"], abs=2e-4)


def test_the_keeping_reader_agrees_with_torch(judge, monkeypatch):
    monkeypatch.setattr(judging, "LASTING_UNSURE", 0)
    monkeypatch.setattr("wellkept.inference.statements._PART_OF_STATEMENT", 0)
    for row in REFERENCE["lasting"]:
        surest = max(statement.probability for statement in judge.lasting(row["message"]))
        assert surest == pytest.approx(row["probability"], abs=2e-4)


def test_without_an_adapter_it_is_the_publishers_model(judge):
    for row in REFERENCE["weigh"]:
        assert judge.weigh(row["premise"], row["hypothesis"]) == pytest.approx(row["verdict"], abs=2e-4)


def test_the_weights_fit_their_budget():
    weights = resources.files("wellkept.inference") / "weights"
    assert sum(len(file.read_bytes()) for file in weights.iterdir()) < 15_000_000


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("I live in Ghent.", "I moved to Porto."),
        ("I live in Ghent.", "I live in Lyon."),
        ("I work at Harbour Books.", "I now work for Northwind."),
        ("I love Thai food.", "I hate Thai food."),
        ("The queue runs on RabbitMQ.", "We replaced RabbitMQ with SQS."),
        ("the budget is 500", "make it 800"),
    ],
)
def test_a_change_is_sure(judge, older, newer):
    assert judge.outdates(older, newer) >= OUTDATES_SURE


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("I live in Ghent and have two cats.", "I moved to Porto."),
        ("We use npm.", "We use pnpm."),
        ("We use pipenv.", "We use hatch."),
    ],
)
def test_a_partial_or_possible_change_is_unsure(judge, older, newer):
    assert OUTDATES_UNSURE <= judge.outdates(older, newer) < OUTDATES_SURE


def test_a_stored_answer_is_doubted(judge):
    answer = "Which port does the proxy use? 3128"
    assert judge.outdates(answer, "The proxy now listens on port 8118.") >= OUTDATES_UNSURE


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("I have a goldfish.", "I have a pony."),
        ("I have a dog.", "I left my dog with my neighbour."),
        ("My son is 7.", "My youngest son is 3."),
        ("I enjoy sailing.", "I enjoy baking."),
        ("I live in Ghent.", "My aunt moved to Porto."),
        ("I live in Ghent.", "I might move to Porto one day."),
        ("I visited Crete in June.", "I visited Malta in July."),
        ("Which port does the proxy use? 3128", "The proxy listens on port 3128."),
    ],
)
def test_what_coexists_is_not_doubted(judge, older, newer):
    assert judge.outdates(older, newer) < OUTDATES_UNSURE


@pytest.mark.parametrize("older", ["", " ", "I live in Ghent. " * 100, "x" * 100_000])
def test_what_cannot_be_read_whole_is_not_outdated(judge, older):
    assert judge.outdates(older, "I moved to Porto.") == 0


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("I restore church organs for a living", [("I restore church organs for a living", "user")]),
        ("Hi! I'm allergic to celery, what can I use instead?", [("I'm allergic to celery", "user")]),
        ("I'm a baker. I live in Ghent.", [("I'm a baker.", "user"), ("I live in Ghent.", "user")]),
        ("I have a sister. She lives in Oslo.", [("I have a sister. She lives in Oslo.", "user")]),
        ("Fix it. We always use pnpm in this repo.", [("We always use pnpm in this repo.", "project")]),
        ("```\n" + "error\n" * 900 + "```\nI'm colour blind.", [("I'm colour blind.", "user")]),
    ],
    ids=range(6),
)
def test_a_statement_is_quoted_so_that_it_stands_alone(judge, message, expected):
    found = judge.lasting(message)
    assert [(one.quote, one.about) for one in found if one.probability >= LASTING_SURE] == expected


@pytest.mark.parametrize(
    "message",
    [
        "",
        "run the tests again",
        "Can you tidy up this email from my landlord?\n\nHi,\nI live in Leeds now. I have two dogs.\nMr Voss",
        "Translate to French: I am a nurse and I live in Lyon.",
        "<ide_selection>\nI am a teapot. I live in Narnia.\n</ide_selection>\nexplain this",
        "> I live in Leeds.",
        "Ich bin allergisch gegen Erdnüsse.",
    ],
)
def test_nothing_lasts(judge, message):
    assert judge.lasting(message) == []


def test_half_a_surrogate_pair_is_read_past(judge):
    assert judge.lasting("I'm a dentist. \ud83d")
    assert judge.outdates("I live in Ghent. \ud83d", "I moved to Porto.") > 0


@pytest.mark.parametrize(
    "text",
    [
        "I live in Rio de Janeiro",
        "bazel rbe, gazelle, buildifier",
        "DB_URL=pg://db:5432",
        "My name is 田中",
        "",
    ],
)
def test_english_and_identifiers_are_read(judge, text):
    assert judge.reads(text)


@pytest.mark.parametrize(
    "text",
    [
        "Ich spiele gern Klavier.",
        "Je suis végétarien",
        "Какая завтра погода?",
        "我住在北京",
        "Dockerを使っています",
    ],
)
def test_other_languages_are_not_read(judge, text):
    assert not judge.reads(text)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Which editor do I use?", set()),
        ("What should I check before a release?", set()),
        ("Recommend a good book on gardening.", set()),
        ("What did we decide about caching?", {"about_the_past"}),
        ("What was my old postcode?", {"about_the_past", "for_an_earlier_value"}),
        ("Which bundler did we have prior to Vite?", {"about_the_past", "for_an_earlier_value"}),
        ("What year did I start at the bakery?", {"about_the_past", "when"}),
        ("What is the capital of Mongolia?", {"for_general_knowledge"}),
    ],
)
def test_the_question_reader_says_what_is_asked_with_or_without_a_vector(embedder, query, expected):
    for vector in (embedder.embed(query), None):
        assert {
            name for name, asked in what_it_asks(query, vector)._asdict().items() if asked > 0.5
        } == expected


@pytest.mark.parametrize(
    ("older", "newer", "passes"),
    [
        ("The staging database runs Postgres 14.", "We upgraded staging to Postgres 16.", True),
        ("I drive a blue Fiat.", "I sold my car.", True),
        ("how do I freeze my card", "can you tell me how to order a card", False),
    ],
)
def test_in_a_crowd_the_screen_passes_only_what_could_be_a_change(embedder, older, newer, passes):
    odds = screen.log_odds(*(screen.Note(text, embedder.embed(text)) for text in (older, newer)))
    assert screen.passes(odds, cosine=0.6, lead=0.17) is passes
