"""Every memory that recall is fitted and measured on. Small ones are also buried in other people's chats."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from itertools import cycle, groupby, islice
from operator import itemgetter
from pathlib import Path

from benchmarks import conversations
from benchmarks.conversations import Conversation
from benchmarks.invented_sets import history, life_in_part, life_of, plain_cases, small_memories, unanswerable
from benchmarks.memories import BURIED, DATA, RARE_WORDS, SMALL, TASTES, TOLD, Answers, Memory, Prompt, Said
from benchmarks.outside_sets import persistbench, projects_in, questions_of, workspaces_in
from benchmarks.suite import Options
from engine.models.classifier import EXAMPLES, read_examples
from engine.recall.ranking import TELLING
from engine.text.split import PASSAGE_CHARS

_WORD = re.compile(r"\b[a-zà-ÿа-я]{4,20}\b")
_WAYS_TO_ASK = (
    *("{}", "{}?", "{}", "{}?", "What was that about {}?", "Can you find where I mentioned {}?"),
    *("I once wrote something on {}, what was it?", "Look up the {} thing for me.", "How did {} turn out?"),
    *("Where did we land on {}?", "Explain again the bit with {}", "I need the details on {} from before."),
)


def load(options: Options) -> list[Memory]:
    """The project's own memories, and those of the outside sets that --data holds."""
    return [_with_rare_words(_with_things_told(memory)) for memory in _memories(options)]


def _with_rare_words(memory: Memory) -> Memory:
    """People also ask by a few words that they recall, whoever said them. One text has them all."""
    if memory.name != memory.source:
        return memory
    files = sorted(memory.folder.rglob("*.md")) if memory.folder else []
    whole = [file.read_text("utf-8", "replace") for file in files]
    whole += [each["text"] for chat in memory.chats for each in chat.messages]
    texts = [line.strip("-* ").lower() for text in whole for line in text.splitlines() if line.strip()]
    holders: dict[str, set[int]] = defaultdict(set)
    for number, text in enumerate(texts):
        for word in _WORD.findall(text):
            holders[word].add(number)
    dice, prompts = random.Random(memory.name), []
    for text in dice.sample(texts, min(len(texts) // 8, 60)):
        words = list(dict.fromkeys(_WORD.findall(text)))
        rarer = sorted(words, key=lambda word: len(holders[word]))[:6]
        chosen = sorted(dice.sample(rarer, min(dice.randint(2, 5), len(rarer))), key=rarer.index)
        is_telling = len(chosen) > 1 and len(set.intersection(*(holders[word] for word in chosen))) == 1
        if is_telling and len(holders[chosen[0]]) <= 8 and len(text) < PASSAGE_CHARS:
            recalled = [word for word in words if word in chosen]
            if len(chosen) > 2 and dice.random() < 0.5:  # and one that they have wrong
                recalled += _WORD.findall(dice.choice(texts))[-1:]
            asked = dice.choice(_WAYS_TO_ASK).format(" ".join(recalled))
            start = max(text.index(chosen[0]) - 8, 0)
            prompts.append(Prompt(asked, RARE_WORDS, evidence=[Answers([(text[start : start + 28], None)])]))
    return replace(memory, prompts=[*memory.prompts, *prompts])


def _with_things_told(memory: Memory) -> Memory:
    """Most turns of a real chat ask nothing. But for chance, these are on subjects that it lacks."""
    if memory.transcripts:
        return memory
    dice, count = random.Random(memory.name), min(2 + len(memory.prompts) // 6, 12)
    told = [text for pool in _things_told() for text in dice.sample(pool, (count + 1) // 2)]
    kind = (
        "Notes"
        if memory.folder
        else SMALL
        if sum(len(chat.messages) for chat in memory.chats) < 100
        else "Chats"
    )
    return replace(memory, prompts=[*memory.prompts, *(Prompt(text, TOLD, kind) for text in told)])


@cache
def _things_told() -> tuple[list[str], list[str]]:
    examples = read_examples(EXAMPLES / "sentences.tsv")
    own = (DATA / "asked" / "told.txt").read_text("utf-8").splitlines()
    return own, [each.text for each in examples if each.labels & {*TELLING} and "?" not in each.text]


def _memories(options: Options) -> list[Memory]:
    lives = sorted(DATA.glob("changes/*/*"))
    if options.quick:
        return [history(), life_of(lives[0])]
    memories = list(small_memories())
    if options.data is None:
        return [*memories, *(life_of(folder) for folder in lives)]
    chats, workspaces = list(conversations.load(options)), list(workspaces_in(options.data / "workspaces"))
    lives += sorted(options.data.glob("changes/*"))
    return [
        *memories,
        *plain_cases(),
        *_buried_small(memories, chats[3:]),
        *workspaces,
        *(Memory(chat.name, [*questions_of(chat), *unanswerable(chat.name)], [chat]) for chat in chats),
        *_preferences(options, chats[2:], [each for each in memories if each.name != each.source]),
        *_buried_lives(lives, chats, workspaces),
        *(part for folder in lives for part in life_in_part(folder)),
        *persistbench(options.data / "persistbench.jsonl"),
        *projects_in(options.data / "work"),
    ]


def _buried_small(memories: Sequence[Memory], chats: Sequence[Conversation]) -> Iterator[Memory]:
    whole = [memory for memory in memories if memory.name == memory.source]
    for memory, chat in zip(whole, cycle(chats)):
        prompts = [
            replace(each, corpus=BURIED) if each.evidence else replace(each, kind=BURIED)
            for each in memory.prompts
        ]
        yield replace(
            memory, name=f"{memory.name}@buried", prompts=prompts, chats=_beside(memory.chats[0], chat)
        )


def _preferences(
    options: Options, chats: Sequence[Conversation], small: Sequence[Memory]
) -> Iterator[Memory]:
    """PrefEval's users, each buried in another chat of the same weeks."""
    users = conversations.read(options, "prefeval", "PrefEval")
    for user, chat, bury in zip(users, cycle(chats), cycle([_beside, _beside, _within])):
        asked, dice = questions_of(user), random.Random(user.name)
        yield Memory(user.name, asked, bury(user, chat))
        for number, other in enumerate(dice.sample(small, 4)):  # and two of them, in a memory of a few days
            prompts = [replace(each, corpus=TASTES, kind=SMALL) for each in dice.sample(asked, 2)]
            told = {said for prompt in prompts for said in prompt.evidence}
            few = replace(user, messages=[each for each in user.messages if Said(each["text"]) in told])
            yield Memory(f"{user.name}@{number}", prompts, [few, *other.chats], other.notes)


def _buried_lives(
    folders: Sequence[Path], chats: Sequence[Conversation], workspaces: Sequence[Memory]
) -> Iterator[Memory]:
    """Each among another chat of the same months. One in three also has somebody's notes."""
    notes = cycle([each for workspace in workspaces[:6] for each in (None, None, workspace.folder)] or [None])
    shuffled = random.Random(0).sample(chats, len(chats))
    for life, chat, bury in zip(map(life_of, folders), cycle(shuffled), cycle([_beside, _within])):
        yield replace(life, chats=bury(life.chats[0], chat), folder=next(notes))


def _within(life: Conversation, chat: Conversation) -> list[Conversation]:
    """Puts each of a life's sessions in the middle of a stretch of the chat, as if said in passing."""
    sessions = [list(session) for _, session in groupby(life.messages, itemgetter("session"))]
    others, messages = iter(chat.messages), []
    half = len(chat.messages) // len(sessions) // 4 * 2
    for session in sessions:
        start, name = datetime.fromisoformat(session[0]["at"]), session[0]["session"]
        for place, message in enumerate([*islice(others, half), *session, *islice(others, half)]):
            at = (start + timedelta(minutes=place)).isoformat()
            messages.append({**message, "id": f"{name}-{place}", "session": name, "speaker": None, "at": at})
    return [replace(life, messages=messages)]


def _beside(life: Conversation, chat: Conversation) -> list[Conversation]:
    """Spreads the chat's sessions over the life's months."""
    first, last = (datetime.fromisoformat(life.messages[end]["at"]) for end in (0, -1))
    sessions = [list(session) for _, session in groupby(chat.messages, itemgetter("session"))]
    step = (last - first) / len(sessions)
    messages = [
        {
            **message,
            "speaker": None,
            "at": (first + (number + 0.5) * step + timedelta(minutes=place)).isoformat(),
        }
        for number, session in enumerate(sessions)
        for place, message in enumerate(session)
    ]
    return [life, replace(chat, messages=messages)]
