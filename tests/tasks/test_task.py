"""A task, put to a model that is a plain function."""

import json
from itertools import combinations

import jsonschema
import msgspec
import pytest

from akm.errors import AkmError
from akm.runtimes.sessions import Answer
from akm.tasks.answers import Dropped
from akm.tasks.held_back import HeldBack
from akm.tasks.model import Model
from akm.tasks.run import Run
from akm.tasks.task import Subject, SubjectId, Task
from akm.vault.audience import Listener, Standing
from tests.support.files import TOKEN


class Echo(msgspec.Struct):
    id: SubjectId
    text: str


def subjects(*texts):
    return [Subject(f"n{number}", text, Standing()) for number, text in enumerate(texts)]


def items_in(prompt):
    return json.loads(prompt.rpartition("\n\n")[2])


def model(reply_to=lambda prompt: json.dumps(items_in(prompt)), *, in_group=False, room=2000):
    return Model("Toy", Listener("toy", in_group), lambda text: Answer(reply_to(text)), room)


def test_every_subject_is_sent_whole_in_prompts_that_fit():
    texts = [f"왜가리 {number} @home " * 10 for number in range(50)]
    run = Run(Task("Repeat.", subjects(*texts), Echo), model())

    assert run.ask_all() == [Echo(number, text) for number, text in enumerate(texts)]
    assert len(run.batches) > 5
    assert all(len(batch.prompt.encode()) <= 2000 for batch in run.batches)
    assert not any("@" in batch.prompt for batch in run.batches)
    assert run.notices() == []


def test_a_batch_has_no_more_subjects_than_the_task_allows():
    run = Run(Task("Repeat.", subjects(*"abcde"), Echo, batch_size=2), model())
    assert [batch.positions for batch in run.batches] == [[0, 1], [2, 3], [4]]


@pytest.mark.parametrize("limits", [{}, {"batch_size": 5}])
def test_every_two_subjects_meet_when_the_question_is_about_pairs(limits):
    task = Task("Compare.", subjects(*["word " * 20] * 30), Echo, compares_pairs=True, **limits)
    batches = Run(task, model()).batches

    met = {pair for batch in batches for pair in combinations(batch.positions, 2)}
    assert met == set(combinations(range(30), 2))
    assert all(len(batch.prompt.encode()) <= 2000 for batch in batches)


def test_a_question_about_pairs_takes_one_call_if_all_fits_and_none_for_one_subject():
    for count, calls in ((0, 0), (1, 0), (9, 1)):
        task = Task("Compare.", subjects(*"x" * count), Echo, compares_pairs=True)
        assert len(Run(task, model()).batches) == calls


def test_what_is_cut_or_too_long_is_named():
    long = subjects("short", "long " * 1000)
    whole = Run(Task("Repeat.", long, Echo), model())
    assert [row.id for row in whole.ask_all()] == [0]
    assert whole.notices() == ["Not sent to Toy, because it is too long for one call: n1."]

    cut = Run(Task("Repeat.", long, Echo, excerpt_length=9), model())
    assert cut.ask_all()[1].text == "long long [the rest is left out]"
    assert cut.notices() == ["Toy was sent only the first 9 characters of n1."]


def test_secrets_are_masked_before_a_text_is_cut():
    task = Task(f"Use {TOKEN}.", subjects(f"key {TOKEN}"), Echo, excerpt_length=24)
    [batch] = Run(task, model()).batches
    assert TOKEN[:12] not in batch.prompt


def test_a_model_is_sent_only_what_it_may_hear():
    audiences = ["hermes", "mine", "toy", "open", "nobody"]
    given = [Subject(name, f"for {name}", Standing("outside", name)) for name in audiences]
    task = Task("Repeat.", given, Echo)

    run = Run(task, model())
    assert [(row.id, row.text) for row in run.ask_all()] == [
        (1, "for mine"),
        (2, "for toy"),
        (3, "for open"),
    ]
    assert run.held_back == [
        HeldBack("hermes", "it is kept to hermes"),
        HeldBack("nobody", "it is kept to nobody"),
    ]
    assert [row.id for row in Run(task, model(in_group=True)).ask_all()] == [3]


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (5, "Expected `object`"),
        ({"id": 0}, "missing required field `text`"),
        ({"id": True, "text": "x"}, "Expected `int`"),
        ({"id": 1, "text": "x"}, "not sent"),
        ({"id": -1, "text": "x"}, "not sent"),
        ({"id": 0, "text": f"Use {TOKEN}"}, "secret"),
        ({"id": 0, "text": "rude"}, "it is rude"),
    ],
)
def test_a_bad_row_is_dropped_with_its_reason_and_the_rest_stand(entry, reason):
    answer = f"Here:\n```json\n{json.dumps([entry, {'id': 0, 'text': 'fine'}])}\n```"
    task = Task("Repeat.", subjects("a"), Echo, lambda row: {"rude": "it is rude"}.get(row.text))
    run = Run(task, model(lambda prompt: answer))

    assert run.ask_all() == [Echo(0, "fine")]
    assert isinstance(run.rows[0], Dropped)
    assert reason in run.notices()[0]
    assert TOKEN not in repr(run.rows)


def test_half_a_character_in_an_answer_does_no_harm():
    answer = '[{"id": 0, "text": "a\\ud83d", "\\ud83d": 1}]'
    [row] = Run(Task("Repeat.", subjects("a"), Echo), model(lambda prompt: answer)).ask_all()
    assert row.text == "a\ufffd"


@pytest.mark.parametrize("answer", ["I would rather not.", "] [", "[" * 5000 + "]", "[1,"])
def test_an_answer_with_no_list_is_a_failure(answer):
    run = Run(Task("Repeat.", subjects("a"), Echo), model(lambda prompt: answer))
    with pytest.raises(AkmError, match="Toy's answer was not a JSON list"):
        run.ask_all()


def test_a_prompt_holds_the_schema_of_its_answer():
    task = Task("Repeat $this.", subjects("a"), Echo)
    [batch] = Run(task, model()).batches

    assert batch.prompt.startswith("Repeat $this.")
    assert json.dumps(task.schema) in batch.prompt
    jsonschema.validate([{"id": 0, "text": "a"}], task.schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate([{"id": "0", "text": "a"}], task.schema)
