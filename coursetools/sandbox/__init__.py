"""Run a student's code in a confined process, and hold that process to the course's limits.

    session = Session(sandbox, files={}, functions=["double"], uses_kit=False)
    session.run(CellRequest("def double(x): return 2 * x"), seconds=20, outputs=None)
    session.call("double", (21,), StandIns()).result  # 42
    session.close()

Each worker makes one `Sandbox` (in `grading.worker`). A `session.Session` starts a confined process
(`launcher`, `confine`), watches its limits (`watchdog`), and asks it to run cells and call
functions. That process (`child`) runs the shell of `studentkit.headless`, and only plain data comes
back from it (`codec`). What all such processes need is prepared once (`preload`, `compiler`). Where
Landlock is missing, the launcher is in a container (`container` outside, `relay` inside).
"""
