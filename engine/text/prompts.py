"""What kind of prompt is this? Cheap cues, in English and Chinese with the basics in Russian."""

import re

from engine.text.noise import strip_noise

# A long prompt is a paste with a request before or after it.
_EDGE_CHARS = 600
_MAX_SMALL_TALK_CHARS = 120
_MAX_THIN_WORDS = 12

# Patterns stay strings, so that `re` compiles them on first use and not when a command starts.
_HAN = "\u3400-\u9fff"
_WORD = rf"[{_HAN}]+|[^\W_{_HAN}]+(?:'[a-z]+)?"
_SLASH_COMMAND = r"/[a-z][\w-]*+(?:@\w++)?(?::? [^\n]{0,80})?"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PLEASANTRIES = _words(
    """hi hello hey heya hiya howdy yo sup morning afternoon evening night goodnight gm gn bye goodbye cya
    later thanks thank thx ty tysm cheers appreciate appreciated ok okay k kk yes yeah yep yup no nope
    nah sure alright right fine good great nice cool awesome perfect excellent amazing brilliant lovely
    wonderful sweet lol lmao haha hahaha hehe hm hmm oh ah wow oops sorry please welcome noted
    understood gotcha agreed exactly done lgtm np ping test nevermind
    привет здравствуй здравствуйте спасибо благодарю пока ок да нет ага хорошо ладно отлично понятно
    понял поняла супер класс утро день вечер ночи"""
)
_PLEASANT_PADDING = _words(
    """a an the so very much lot lots many all and too again for to you your u it it's that that's this i
    i'm there then now really just is was one help job work works worked sounds looks have day see talk
    soon mate man buddy friend everyone worries problem thing
    большое огромное тебе вам доброе добрый спокойной всё все"""
)
_PLEASANT_PHRASE = (
    r"\b(?:how are (?:you|things)(?: doing)?(?: today)?|how's it going|what's up|(?:are )?you there|got it"
    r"|how(?:'s| is| was) your (?:day|morning|evening|week|weekend)(?: going)?"
    r"|i see|makes sense|will do|go ahead|never mind|take care|see (?:you|ya)(?: tomorrow)?|как дела)\b"
    r"|[你您]好吗?|大家好|早上好|[上中下]午好|晚上好|[早午晚]安|哈喽|嗨|在吗|在不在|再见|拜拜|[明回][天头]见"
    r"|(?:非常|十分)?(?:谢谢|謝謝|多谢|感谢)[你您]?|谢了|辛苦[你您]?|不客气|没问题|没关系|没事|收到|明白|知道了"
    r"|了解|懂了|可以|不错|[太真很][好棒]|厉害|完美|是的|好的|对的|就这样"
)
_PLEASANT_CHARACTERS = frozenset("好行对是嗯哦噢哈嘿呵早啊呀啦了吧呢哟嘞滴")

# Words that point at something without naming it.
_EMPTY_WORDS = _PLEASANTRIES | _words(
    """a an the and or but so also then too what what's which who whom whose when where why how about of
    for to in on at with from by as is are was were be been do does did done don't can could would
    should will have has had i me my we us our you your it it's its that that's this these those they
    them their he him his she her one ones other others another else more again same first second third
    last next previous former latter both either there here not any some much many long tell say said
    show give explain elaborate mean go continue try details detail exactly really now instead thing
    а и но что кто как где когда почему зачем это этот эта тот та он она они его её их ещё еще другой
    другая второй первый про насчёт подробнее там"""
)
_EMPTY_CHINESE = (
    r"为什么|什么|怎么样?|多少|时候|另外|其[他它]|然后|还有|继续|详细|具体|第[一二三]"
    r"|[那这哪它他她们个些的了呢吗吧啊呀是在有和还再又也就另一点说讲我你请谁里儿样]"
)
_POINTER = (
    r"^(?:and|but|also|what about|how about|а|и)\b|^那|呢\W*$|[它他她]|[那这][个些]"
    r"|\b(?:it|its|that|those|they|them|their|he|him|his|she|her|one|ones|он|она|они|его|её|их)\b"
)

_PAST = (
    r"\b(?:remember|recall|remind me (?:what|who|when|where|which|how|why|of|about)|forgot|earlier|previously"
    r"|last (?:time|night|week|weekend|month|year|\w{3,6}day)|yesterday|ago|the other day|back then"
    r"|(?:did|didn't|had|have|was|were) (?:i|we)|again\?"
    r"|(?:i|we|you)(?:'ve|'d| have| had)? (?:said|told|mentioned|discussed|decided|agreed|talked"
    r"|chose|picked|settled|asked|noted|promised|planned|brought up)|as usual|the usual"
    r"|our (?:conversation|chat|discussion)s?"
    r"|помни\w*|напомни\w*|вчера|раньше|прошл\w+|говорила?|обсуждали|решили|договорились)(?!\w)"
    r"|记得|記得|记不记得|之前|以前|上次|上回|当时|昨[天晚]|前天|上个?(?:周|月|星期)|去年|那次|来着"
    r"|[说提聊讲][到起]?过|讨论过|告诉过|[决商][定量]了|说好"
)
# The speaker appears in these only as the one who is asking.
_MERE_ASKING = (
    r"\b(?:(?:how|where) (?:do|can|could|should|would) (?:i|we)|(?:can|could) (?:i|we)"
    r"|(?:tell|show|give|help|teach|write|let|make|find|get|send|walk|for|to) (?:me|us)"
    r"|i(?:'d| would)? (?:want|need|like|wonder) (?:to|you|an?|some|help)"
    r"|i(?:'m| am) (?:trying|wondering|curious)"
    r"|(?:скажи|расскажи|объясни|покажи|помоги|напиши|дай|как) мне)\b"
    r"|(?:告诉|[帮给教替让])我们?|我们?(?:想|需?要|应?该|可以|能|怎么|如何)"
)
_PERSON = (
    r"\b(?:i|me|my|mine|myself|we|our|ours|я|мне|меня|мной|мы|нас|нам|мо[йяеёию]|мо[еёи][гмйх]\w?|наш\w{0,3})\b"
    r"|[我咱]"
)
_ASSISTANT = (
    r"\b(?:(?:did|didn't|had) you|you(?:'ve|'d| have| had)? (?:\w{3,20}ed|said|told|gave|wrote"
    r"|sent|made|found|chose|came up)"
    r"|your (?:\w{1,20} )?(?:advice|answer|suggestion|recommendation|idea|plan|draft|list|proposal)s?"
    r"|ты (?:\w{1,20} )?\w{2,20}ла?|тво[йяи] (?:совет|рекомендаци|ответ)\w*)\b"
    r"|[你您](?:之前|以前|上次|上回|当时|刚才|昨天|上周)|[你您]的(?:建议|推荐|回答|方案)"
    r"|[你您](?:[给跟帮]我)?(?:推荐|建议|说|提到?|写|给|列)[的过了]"
)
_RESUME = (
    r"\b(?:(?:we|i|you) (?:left|leave) off|where (?:were we|was i|did we (?:stop|get to))"
    r"|what (?:were we|was i) (?:doing|working on|in the middle of)|what's (?:left|next|still open)\W*$"
    r"|(?:continue|resume|carry on|pick up|get back to|finish)(?: with| on| from)? "
    r"(?:where|what (?:we|you|i)"
    r"|(?:our|the last|the previous|yesterday's|the unfinished) \w+|yesterday|last time)"
    r"|на ч[её]м мы остановились|продолжим)"
    r"|^(?:(?:ok|okay|please|let's),? ){0,3}(?:continue|resume|carry on|keep going|back to work|продолжай)"
    r"(?:,? please)?\W*$"
    r"|(?:继续|繼續|接着)[做干说]?(?:上次|之前|刚才|昨天|我们)|[做说聊进][行]?到哪|^[我咱]?们?请?(?:继续|繼續)吧?\W*$"
)


def is_small_talk(prompt: str) -> bool:
    """A greeting, thanks, an acknowledgement, emoji, a slash command or a heartbeat."""
    text = _plain(strip_noise(prompt))
    if len(text) > _MAX_SMALL_TALK_CHARS:
        return False
    if re.fullmatch(_SLASH_COMMAND, text):
        return True
    rest, phrases = re.subn(_PLEASANT_PHRASE, " ", text)
    words = {word for word in re.findall(_WORD, rest) if not _PLEASANT_CHARACTERS.issuperset(word)}
    is_pleasant = phrases > 0 or not words or not words.isdisjoint(_PLEASANTRIES)
    return is_pleasant and words <= _PLEASANTRIES | _PLEASANT_PADDING


def is_thin(prompt: str) -> bool:
    """It leans on the turn before: "and the other one?", "how old is she?"."""
    text = _plain(prompt)
    words = re.findall(_WORD, re.sub(_EMPTY_CHINESE, " ", text))
    if len(words) > _MAX_THIN_WORDS:
        return False
    subjects = [word for word in words if word not in _EMPTY_WORDS]
    if not subjects:
        return True
    is_one_word = len(subjects) == 1 and not re.fullmatch(f"[{_HAN}]{{4,}}", subjects[0])
    return is_one_word and re.search(_POINTER, text) is not None


def refers_to_past(prompt: str) -> bool:
    """It asks for something said or done before: "remind me what we decided"."""
    return re.search(f"{_PAST}|{_ASSISTANT}", _plain(prompt)) is not None


def is_personal(prompt: str) -> bool:
    """It is about the user, their things or shared work, beyond "tell me" and "how do I"."""
    return re.search(_PERSON, re.sub(_MERE_ASKING, " ", _plain(prompt))) is not None


def asks_about_assistant(prompt: str) -> bool:
    """It asks for the assistant's own earlier words: "what did you recommend?"."""
    return re.search(_ASSISTANT, _plain(prompt)) is not None


def asks_to_resume(prompt: str) -> bool:
    """It asks to take up unfinished work: "carry on where we left off"."""
    return re.search(_RESUME, _plain(prompt)) is not None


def _plain(prompt: str) -> str:
    if len(prompt) > 2 * _EDGE_CHARS:
        prompt = f"{prompt[:_EDGE_CHARS]} {prompt[-_EDGE_CHARS:]}"
    return " ".join(prompt.lower().replace("’", "'").split())
