import time

TRANSCRIPTS = "[workspace]\ndaily_transcripts = true\n"
TOPICS = "[workspace]\ntopic_files = true\n"
EVERY_WRITE = TRANSCRIPTS + "distilled_facts = true\ntopic_files = true\n"


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def all_text(folder):
    return b"\n".join(files_in(folder).values()).decode()


def edit(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def delete_line(path, words):
    lines = path.read_bytes().splitlines(keepends=True)
    kept = [line for line in lines if words.encode() not in line]
    assert len(kept) == len(lines) - 1
    path.write_bytes(b"".join(kept))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def current_facts(engine):
    return [fact.text for fact in engine.facts().facts]


def outcomes(result):
    return {step.name: step.detail for step in result.steps}


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return value
