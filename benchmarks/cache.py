"""What packets do to the provider's prompt cache: a chat on the real gateway, with and without them."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import cache_rules
from benchmarks.corpus import Corpus, questions
from benchmarks.homes import temporary_home
from benchmarks.suite import QUICK_PASSAGES, Options, Table
from tests.gateway.harness import Host
from tests.gateway.model import Request, ScriptedModel

MEMORY_PASSAGES = 1_000
REPLY_PASSAGES = 26  # about 1,500 tokens
WINDOW_TOKENS = 200_000
RULES = {"Anthropic": ("claude/m1", cache_rules.anthropic), "OpenAI": ("mock/m1", cache_rules.openai)}

Chat = list[tuple[str, str]]


def run(options: Options) -> list[Table]:
    if not shutil.which("openclaw"):
        return []
    turns, passages = (2, QUICK_PASSAGES) if options.quick else (30, MEMORY_PASSAGES)
    chat = _chat(turns, passages, options.cache)
    with temporary_home(passages, options.cache) as home:
        without, with_plugin = _requests(chat, None), _requests(chat, home)
    rows = []
    for name, (_, bill_for) in RULES.items():
        before, after = bill_for(without[name]), bill_for(with_plugin[name])
        packets = with_plugin[name][-1].packets
        sizes = [len(packets), sum(map(len, packets))]
        rows.append([name, *sizes, before.cached_share, after.cached_share, after.cost / before.cost])
    columns = ["Rules", "Packets", "Their characters", "Cached without", "Cached with", "Input cost, ratio"]
    return [Table(f"Prompt cache over {len(chat)} turns", columns, rows)]


def _chat(turns: int, passages: int, cache: Path) -> Chat:
    """Every other prompt asks about something in memory."""
    texts = list(Corpus(cache).passages(passages + turns * REPLY_PASSAGES))
    asked = questions(texts[:passages], turns)
    return [
        ("Thanks" if turn % 2 else asked[turn], " ".join(texts[passages + turn :: turns]))
        for turn in range(turns)
    ]


def _requests(chat: Chat, memory: Path | None) -> dict[str, list[Request]]:
    with TemporaryDirectory() as root, ScriptedModel(WINDOW_TOKENS) as model:
        host = Host(Path(root), model)
        providers = host.config["models"]["providers"]
        providers["claude"] = {**providers["mock"], "baseUrl": model.url, "api": "anthropic-messages"}
        host.config["agents"]["defaults"]["models"] = {
            "claude/m1": {"params": {"cacheRetention": "short"}},
            "mock/m1": {},
        }
        host.write_config()
        if memory:
            shutil.copytree(memory, host.moon_home)
            host.load_plugin()
        requests = {}
        try:
            host.start()
            for name, (model_name, _) in RULES.items():
                for prompt, reply in chat:
                    host.say(prompt, name.lower(), reply, model=model_name)
                requests[name], model.requests = model.requests, []
        finally:
            host.stop()
        return requests
