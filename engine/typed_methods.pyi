"""`Engine`'s methods as a type checker sees them. At run time, methods.py makes them."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from engine.commands import (
    assemble,
    backup,
    calendar,
    chats,
    cleanse,
    config,
    conflicts,
    connect,
    context_engine,
    conversation,
    daily_log,
    delegate,
    demo,
    disconnect,
    distill,
    document,
    embed,
    expand,
    export_md,
    facts,
    folder_add,
    folder_list,
    folder_remove,
    forget,
    health,
    history,
    hook_answer,
    hook_record,
    import_,
    import_md,
    install,
    janitor,
    lesson_add,
    lesson_render,
    lesson_search,
    login,
    packet_costs,
    packets,
    pause,
    pin,
    profile,
    project,
    promote,
    rebuild,
    recall,
    record,
    remember,
    repair,
    reset,
    restart,
    restore,
    resume,
    review,
    session_deleted,
    skill_generate,
    slash_memory,
    sql,
    state,
    status,
    stop,
    timeline,
    tool,
    trim,
    ui,
    undo,
    uninstall,
    update,
    verify,
    watch,
    why,
)
from engine.context import Context
from engine.helpers import Helpers

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")

def _method(
    function: Callable[Concatenate[Context, Parameters], Returned],
) -> Callable[Concatenate[Any, Parameters], Returned]: ...

class TypedMethods(Helpers):
    assemble = _method(assemble.assemble)
    backup = _method(backup.backup)
    calendar = _method(calendar.calendar)
    chats = _method(chats.chats)
    cleanse = _method(cleanse.cleanse)
    config = _method(config.config)
    conflicts = _method(conflicts.conflicts)
    connect = _method(connect.connect)
    context_engine = _method(context_engine.context_engine)
    conversation = _method(conversation.conversation)
    daily_log = _method(daily_log.daily_log)
    delegate = _method(delegate.delegate)
    demo = _method(demo.demo)
    disconnect = _method(disconnect.disconnect)
    distill = _method(distill.distill)
    document = _method(document.document)
    embed = _method(embed.embed)
    expand = _method(expand.expand)
    export_md = _method(export_md.export_md)
    facts = _method(facts.facts)
    folder_add = _method(folder_add.folder_add)
    folder_list = _method(folder_list.folder_list)
    folder_remove = _method(folder_remove.folder_remove)
    forget = _method(forget.forget)
    health = _method(health.health)
    history = _method(history.history)
    hook_answer = _method(hook_answer.hook_answer)
    hook_record = _method(hook_record.hook_record)
    import_ = _method(import_.import_)
    import_md = _method(import_md.import_md)
    install = _method(install.install)
    janitor = _method(janitor.janitor)
    lesson_add = _method(lesson_add.lesson_add)
    lesson_render = _method(lesson_render.lesson_render)
    lesson_search = _method(lesson_search.lesson_search)
    login = _method(login.login)
    packet_costs = _method(packet_costs.packet_costs)
    packets = _method(packets.packets)
    pause = _method(pause.pause)
    pin = _method(pin.pin)
    profile = _method(profile.profile)
    project = _method(project.project)
    promote = _method(promote.promote)
    rebuild = _method(rebuild.rebuild)
    recall = _method(recall.recall)
    record = _method(record.record)
    remember = _method(remember.remember)
    repair = _method(repair.repair)
    reset = _method(reset.reset)
    restart = _method(restart.restart)
    restore = _method(restore.restore)
    resume = _method(resume.resume)
    review = _method(review.review)
    session_deleted = _method(session_deleted.session_deleted)
    skill_generate = _method(skill_generate.skill_generate)
    slash_memory = _method(slash_memory.slash_memory)
    sql = _method(sql.sql)
    state = _method(state.state)
    status = _method(status.status)
    stop = _method(stop.stop)
    timeline = _method(timeline.timeline)
    tool = _method(tool.tool)
    trim = _method(trim.trim)
    ui = _method(ui.ui)
    undo = _method(undo.undo)
    uninstall = _method(uninstall.uninstall)
    update = _method(update.update)
    verify = _method(verify.verify)
    watch = _method(watch.watch)
    why = _method(why.why)
