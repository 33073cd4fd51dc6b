import pytest

from engine.errors import EngineError, InputError
from engine.settings import Settings
from tests.support import chat


def load(home, toml="", env="", **environ):
    home.mkdir(exist_ok=True)
    (home / "moon.toml").write_bytes(toml.encode())
    (home / ".env").write_bytes(env.encode())
    return Settings.load(home, environ)


@pytest.mark.parametrize(
    ("toml", "parts"),
    [
        ("[contxt]", ["contxt", "Did you mean context?"]),
        ("[context]\nwindow_token = 5", ["[context]", "Did you mean window_tokens?"]),
        ("[context]\nwindow_mode = 'wide'", ["window_mode", "fixed, inherit"]),
        ("[context]\ncleanse_trigger_ratio = 50", ["compaction_trigger_ratio", "at most 1"]),
        ("[context]\ncleanse_trigger_ratio = 0.95", ["must not be above compaction_emergency_ratio"]),
        ("[distill]\nresidential_timezone = 'Mars'", ["residential_timezone", "Asia/Shanghai"]),
        ("[distill]\nsyns_trigger_time_local = '25:00'", ["distill_time_local", "03:30"]),
        ("[embed\n", ["line 1"]),
    ],
)
def test_a_mistake_names_the_file_the_key_and_what_is_allowed(home, toml, parts):
    with pytest.raises(InputError) as raised:
        load(home, toml)
    assert all(part in str(raised.value) for part in [str(home / "moon.toml"), *parts])


def test_files_as_windows_saves_them(home):
    settings = load(
        home, "\ufeff[context_packet]\r\n max_chars = 900 \r\n", "\ufeffA = é \r\n\r\nexport B='x y'\r\n"
    )
    assert (settings.context_packet.max_chars, settings.env["A"], settings.env["B"]) == (900, "é", "x y")


def test_a_choice_is_taken_in_any_letter_case(home):
    assert load(home, "[context]\nwindow_mode = 'Inherit '").context.window_mode == "inherit"


def test_the_environment_wins_and_variables_expand(home):
    settings = load(
        home,
        env="KEY=file\nSTATE=$HOME/.oc\nCONF=${STATE}/c.json\nMOON_LOGS_DIR=$MOON_HOME/l",
        KEY="env",
        HOME="/h",
    )
    assert (settings.env["KEY"], settings.env["CONF"], settings.logs) == ("env", "/h/.oc/c.json", home / "l")


def test_moons_unneeded_settings_are_accepted_and_listed(home):
    assert set(load(home, "[context_packet]\nqmd_limit = 6", "QMD_BIN=qmd").retired) == {
        "context_packet.qmd_limit",
        "QMD_BIN",
    }


def test_an_old_file_loads_under_todays_names(home):
    old = "[context]\ncleanse_trigger_ratio = 0.4\n[hot_collection]\nlifecycle_mode = 'strict'"
    settings = load(home, old)
    assert settings.context.compaction_trigger_ratio == 0.4
    assert list(settings.retired) == ["hot_collection.lifecycle_mode"]


def test_an_open_engine_follows_an_edit_and_runs_nothing_on_a_broken_one(engine, home):
    engine.facts()
    (home / "moon.toml").write_text("[privacy]\nexcluded_agents = ['main'")
    with pytest.raises(EngineError, match=r"moon\.toml"):
        chat(engine, "My cat is called Miso.")
    (home / "moon.toml").write_text("[privacy]\nexcluded_agents = ['main']")
    assert chat(engine, "My cat is called Miso.").recorded == 0
