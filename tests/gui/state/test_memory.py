import linecache
import threading

import pytest

from gui.state.memory import forget_sources


@pytest.mark.parametrize("threads", [1, 2])
def test_sources_are_forgotten_only_while_no_other_thread_runs(threads, monkeypatch):
    monkeypatch.setattr(threading, "active_count", lambda: threads)
    linecache.getline(__file__, 1)
    forget_sources()
    assert (__file__ in linecache.cache) == (threads > 1)
