"""Off the record, as people type it."""

import pytest

from engine.text.private import is_off_the_record

ASKED = """
Ok, off the record: I am quitting
Off the record\\nI am quitting
I am quitting.  Don't save this.
off the record i hate my boss
OFF THE RECORD - I am quitting
Off-the-record question: can I be fired for this?
(off the record) I am quitting
[Off the record] I am quitting
**Off the record:** I am quitting
Hi! This is off the record, but I am quitting
Can we go off the record? I am quitting
Please keep this off the record. I am quitting
I am quitting, off the record
I am quitting (please don’t record this)
dont save this but im quitting
im quitting next month dont save this
i am quitting pls dont remember this
Do not store this in memory: I am quitting
I've been thinking. Don't remember this. I may quit.
Keep this between us… I am quitting
I don't want you to remember this: I am quitting
[Wed 2026-03-04 12:00 UTC] @moon off the record: I am quitting
<private>I am quitting</private>
Bitte nicht speichern: Ich kündige
Ich kündige. Merk dir das bitte nicht.
No guardes esto: voy a dimitir
Voy a dimitir. Por favor, no guardes esto.
N'enregistre pas ça : je démissionne
Je démissionne. Ça reste entre nous.
Non salvare questo: mi licenzio
Não guarde isto: vou pedir demissão
Bunu kaydetme: istifa ediyorum
Kayıt dışı, istifa ediyorum
Не для протокола: я увольняюсь
Я увольняюсь. Пожалуйста, не сохраняй это
这条不要记录，我要辞职了
我要辞职了。请不要保存
オフレコで、会社を辞めます
会社を辞めます。これは保存しないでください。
이건 저장하지 마. 나 퇴사해
Niet opslaan: ik neem ontslag
"""
NOT_ASKED = """
The API returns a nonce; don't store this, store its hash
Don't store this, store its hash
Don't log this; use the request id instead
Don't save this file
Open the file, don't save it
She told the paper off the record that sales fell
He said, off the record, that sales fell
He said "off the record, we are done" and left
What does off the record mean?
Off the Record is my favourite album
I don't remember this
I think the workers don't save this
Between us we have three cars
Why?\\n```\\nx = 1\\nDon't log this\\n```
token = read()  // don't log this
> Don't save this.\\nIs that what he wrote?
Das Token bitte nicht speichern, sondern hashen
No guardes esto, guarda su hash
Book a taxi. <private>Off the record.</private>
"""


@pytest.mark.parametrize("prompt", ASKED.strip().splitlines())
def test_a_request_is_understood(prompt):
    assert is_off_the_record(prompt.replace("\\n", "\n"))


@pytest.mark.parametrize("prompt", NOT_ASKED.strip().splitlines())
def test_the_same_words_about_something_else_ask_nothing(prompt):
    assert not is_off_the_record(prompt.replace("\\n", "\n"))
