import pytest

from engine.chats.antecedents import asks_to_resume
from engine.text import prompts

# For each question: prompts of that kind, then near misses.
CASES = {
    prompts.is_small_talk: (
        [
            "thanks!",
            "Thank you so much 🙏",
            "hey, how are you?",
            "ok, got it",
            "how was your weekend?",
            "👍",
            "/new",
            "/model opus",
            "",
        ],
        [
            "hi, who is my dentist?",
            "is it done?  which branch?",
            "/etc/hosts is wrong",
            "/data is full, how big is my backup disk?",
            "4821",
            "猫",
            "好吃的店",
        ],
    ),
    prompts.is_thin: (
        ["and the other one?", "why?", "tell me more", "how old is she?", "what about Ada?", "那另一个呢？"],
        ["who is my dentist?", "dentist", "is it safe to mix bleach and vinegar?", "我的牙医是谁？"],
    ),
    asks_to_resume: (
        [
            "Carry on where we left off",
            "where were we?",
            "ok, continue",
            "继续上次的工作",
            "на чём мы остановились?",
        ],
        ["what does continue do in Python?", "fix my resume", "can I carry on a razor?", "继续教育是什么"],
    ),
}


@pytest.mark.parametrize(
    ("question", "prompt", "expected"),
    [
        (question, prompt, expected)
        for question, groups in CASES.items()
        for expected, group in zip((True, False), groups, strict=True)
        for prompt in group
    ],
)
def test_a_prompt_is_told_from_its_near_miss(question, prompt, expected):
    assert question(prompt) is expected


@pytest.mark.parametrize("prompt", ["好的，谢谢你！", "在吗", "спасибо большое", "[OpenClaw heartbeat poll]"])
def test_small_talk_in_other_languages_and_from_the_host(prompt):
    assert prompts.is_small_talk(prompt)


def test_a_request_after_a_long_paste_is_read():
    assert asks_to_resume("ERROR timeout\n" * 10_000 + "so, where were we?")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Good morning, all!", "greeting"),
        ("好的", "affirmation"),
        ("continue", "affirmation"),
        ("HEARTBEAT_OK", "system_marker"),
        ("🙏", "emoji_only"),
        ("Sorry, I don’t have any record of that.", "agent_denial"),
        ("I don't remember you mentioning a dentist", "agent_denial"),
        ("抱歉，我不记得了", "agent_denial"),
        ("I have no record player", None),
        ("I have no memory card in the camera", None),
        ("I can't remember names, so always repeat them", None),
        ("我不记得密码的时候会查备忘录", None),
        ("hi-fi is in the attic", None),
        ("I work the night", None),
    ],
)
def test_only_a_whole_text_is_empty_talk(text, kind):
    assert prompts.empty_talk(text) == kind
