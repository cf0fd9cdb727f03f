import asyncio
import inspect

import pytest
from support import CLI

from towline import AsyncClaude, Claude
from towline.testing import ScriptedModel


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    asyncio.run(test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}))
    return True


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def sealed(model):
    return {**model.options, "executable": CLI, "permission_mode": "default"}


@pytest.fixture(params=[Claude, AsyncClaude])
def connect(request, sealed):
    """Makes clients of each kind. In an async test, the blocking one thus runs inside a running loop."""
    clients = []

    def connect(**options):
        clients.append(request.param(**{**sealed, **options}))
        return clients[-1]

    yield connect
    for client in clients:
        if inspect.isawaitable(closing := client.close()):
            asyncio.run(closing)
