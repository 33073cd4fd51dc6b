import pytest

from engine.notes.claims import Claim, authority, doubt

RETIRED = [
    ("My favourite editor is Helix.", "My favorite editor is Zed."),
    ("Call me Sam.", "From now on call me Alex."),
    ("From now on, reply in Spanish.", "From now on, reply in French."),
    ("以后回复请用中文。", "以后回复都用英文。"),
    ("我最喜欢的水果是芒果。", "我最喜欢的水果是荔枝。"),
    ("I'm vegetarian", "I'm not vegetarian any more"),
    ("I am a vegetarian.", "Actually, I’m no longer vegetarian!"),
    ("I always use Notion.", "I no longer use Notion."),
    ("I drink coffee.", "I don't drink coffee anymore."),
    ("I am allergic to peanuts.", "Remember that I'm not allergic to peanuts after all."),
    ("Remember that my son is allergic to eggs.", "My son isn't allergic to eggs any more."),
    ("Always reply in French.", "Don't reply in French any more."),
    ("I'm not vegetarian any more.", "I'm vegetarian."),
    ("我对花生过敏。", "我对花生不过敏了。"),
    ("我吃素。", "我已经不再吃素了。"),
    ("Soy vegetariana.", "Ya no soy vegetariana."),
    ("Ich bin Vegetarier.", "Ich bin kein Vegetarier mehr."),
    ("Je suis végétarien.", "Je ne suis plus végétarien."),
    ("Sono vegetariano.", "Non sono più vegetariano."),
    ("Sou vegetariano.", "Não sou mais vegetariano."),
    ("Я вегетарианец.", "Я больше не вегетарианец."),
]
IN_CONFLICT = [
    ("Vegetarian", "Since March I'm no longer vegetarian."),
    ("I live in Leeds", "I live in Bristol"),
    ("I moved to Leeds.", "We've settled in York now."),
    ("I work at Acme.", "I work for Globex."),
    ("Employer: Acme", "Employer: Globex Ltd"),
    ("My dentist is Dr Okafor.", "My dentist is Dr Lindqvist."),
    ("I drive a Fiesta.", "I drive a Skoda Fabia."),
    ("The server listens on port 8080.", "The server now listens on port 9090."),
    ("We decided to use Postgres for billing.", "We decided to use MySQL for billing."),
    (
        "We decided to use Postgres for the database.",
        "On the hobby project we decided to use SQLite for the database.",
    ),
    ("I prefer aisle seats.", "Actually, I prefer window seats now."),
    ("I prefer tabs over spaces.", "I prefer spaces over tabs."),
    ("I'm vegetarian.", "I'm not vegetarian."),
    ("I'm vegetarian.", "I'm not vegetarian any more, I eat fish."),
    ("I'm allergic to peanuts and shellfish.", "I'm no longer allergic to peanuts."),
    ("My favourite editor is Helix.", "My favourite editor is Zed for Rust."),
    ("我住在杭州", "我搬到成都了"),
    ("我的车是卡罗拉", "我的车是海豚"),
    ("我们决定用Postgres做主数据库。", "我们决定改用MySQL做主数据库。"),
    ("Vivo en Madrid.", "Vivo en Sevilla."),
    ("Ik woon in Zwolle.", "Ik woon in Utrecht."),
]
UNRELATED = [
    ("I am allergic to peanuts.", "Remember that my son is no longer allergic to peanuts."),
    ("I am allergic to peanuts.", "Kit isn't allergic to peanuts any more."),
    ("I'm allergic to peanuts.", "I'm allergic to shellfish."),
    ("我对花生过敏。", "我对海鲜过敏。"),
    ("My favourite editor is Helix.", "My favourite shell is fish."),
    ("We decided to use Postgres for billing.", "We decided to use Redis for sessions."),
    ("Always include dates in reports.", "Always include totals in reports."),
    ("I prefer tea over coffee.", "I prefer cocoa over coffee."),
    ("I prefer aisle seats.", "I also prefer front seats now."),
    ("Never deploy on Fridays.", "I prefer to deploy with Ansible now."),
    ("Call me Sam.", "Never call me before nine."),
    ("Ada lives in Leeds.", "Kit lives in Leeds."),
    ("I live in Leeds.", "My sister lives in York."),
    ("I live in Leeds.", "I live in Leeds with my sister."),
    ("I don't eat pork.", "I no longer eat pork."),
]
NEVER_RETIRED = [
    ("I am allergic to peanuts.", "Kit says I'm not allergic to peanuts any more."),
    ("I am allergic to peanuts.", "I'm not allergic to peanuts any more?"),
    ("I am allergic to peanuts.", "I wish I wasn't allergic to peanuts any more."),
    ("I am allergic to peanuts.", "I'm not very allergic to peanuts any more."),
    ("I drink coffee.", "I don't drink coffee after noon any more."),
    ("We use Postgres for billing.", "We no longer use Postgres for logs."),
    ("Call me Sam.", "Call me Alex in the group chat."),
    ("Reply in Spanish.", "When Marie writes, reply in French."),
    ("My favourite editor is Helix.", "On the laptop my favourite editor is Zed."),
    ("My favourite editor is Helix.", "My favourite editor is broken."),
    ("Soy alérgica al kiwi.", "Mi hijo ya no es alérgico al kiwi."),
    ("Je bois du café.", "Je bois plus de café."),
    ("我对花生过敏。", "我儿子对花生不过敏了。"),
    ("我最喜欢的水果是芒果。", "我妈最喜欢的水果是荔枝。"),
]


@pytest.mark.parametrize(("earlier", "later"), RETIRED)
def test_the_same_key_or_a_plain_withdrawal_is_authority(earlier, later):
    assert authority(Claim(earlier), Claim(later))


@pytest.mark.parametrize(("earlier", "later"), IN_CONFLICT)
def test_anything_less_is_a_conflict(earlier, later):
    assert doubt(Claim(earlier), Claim(later))


@pytest.mark.parametrize(("earlier", "later"), UNRELATED)
def test_likeness_is_no_conflict(earlier, later):
    assert not doubt(Claim(earlier), Claim(later))


@pytest.mark.parametrize(("earlier", "later"), IN_CONFLICT + UNRELATED + NEVER_RETIRED)
def test_nothing_else_is_authority(earlier, later):
    assert not authority(Claim(earlier), Claim(later))
