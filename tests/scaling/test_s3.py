import base64
import hashlib

import boto3
import pytest
from botocore.awsrequest import AWSResponse
from botocore.exceptions import ClientError, ConnectionClosedError
from botocore.httpsession import URLLib3Session
from fleet import RECALL
from servers import BUCKET
from support import CLI

from towline import Claude, HistoryError, ValidationError, delete_session, list_sessions
from towline.s3 import S3Store
from towline.testing import ScriptedModel, check_session_store


@pytest.fixture
def client(s3):
    return boto3.client("s3", endpoint_url=s3)


def keys(client, prefix):
    return [item["Key"] for item in client.list_objects_v2(Bucket=BUCKET, Prefix=prefix).get("Contents", ())]


def test_it_conforms(s3, prefix):
    check_session_store(S3Store(BUCKET, prefix, endpoint_url=s3))


def test_a_conversation_goes_on_in_another_home(s3, prefix, model, sealed):
    store = S3Store(BUCKET, f"/{prefix}/", endpoint_url=s3)
    model.add(RECALL)
    with Claude(**sealed, session_store=store) as claude:
        session_id = claude.query("kelp").session_id
    same = S3Store(BUCKET, prefix, endpoint_url=s3)
    with (
        ScriptedModel([RECALL]) as other,
        Claude(**other.options, executable=CLI, session_store=same) as claude,
    ):
        assert claude.query("which?", resume=session_id).text == "kelp > which?"

    assert [info.session_id for info in list_sessions(session_store=store)] == [session_id]
    assert list_sessions(session_store=S3Store(BUCKET, prefix[:-1], endpoint_url=s3)) == []
    delete_session(session_id, session_store=same)
    assert list_sessions(session_store=store) == []


def test_nothing_is_stored_on_a_server_that_ignores_conditions(client, prefix, model, sealed):
    """Without the header, the real server overwrites as such a server would."""
    client.meta.events.register(
        "before-sign.s3", lambda request, **_: request.headers.__delitem__("If-None-Match")
    )
    model.add(RECALL)
    with Claude(**sealed, session_store=S3Store(BUCKET, prefix, client=client)) as claude:
        for _ in range(2):
            with pytest.raises(HistoryError, match="ignores `If-None-Match`"):
                claude.query("hi")
    assert keys(client, prefix) == [f"{prefix}/conditional-write-probe"]


@pytest.mark.parametrize("is_taken", [False, True])
def test_a_write_whose_answer_is_lost_knows_whether_it_won(client, prefix, is_taken):
    store, lost = S3Store(BUCKET, prefix, client=client), []
    assert store.create("key" if is_taken else "other", "theirs")

    def lose_the_first_answer(request, **_):
        if not lost:
            lost.append(URLLib3Session().send(request))
            raise ConnectionClosedError(endpoint_url=request.url)

    client.meta.events.register("before-send.s3.PutObject", lose_the_first_answer)
    assert store.create("key", "ours") is not is_taken
    assert [answer.status_code for answer in lost] == [412 if is_taken else 200]
    assert store.read("key") == ("theirs" if is_taken else "ours")


def test_a_conflict_with_a_write_under_way_is_tried_again(client, prefix):
    store = S3Store(BUCKET, prefix, client=client)
    store.create("other", "")
    conflicts = [(AWSResponse("", 409, {}, None), {"Error": {"Code": "ConditionalRequestConflict"}})] * 2
    client.meta.events.register(
        "before-call.s3.PutObject", lambda **_: conflicts.pop() if conflicts else None
    )
    assert store.create("key", "value")
    assert (conflicts, store.read("key")) == ([], "value")


def test_every_write_has_the_checksum_that_object_lock_needs(client, prefix):
    store, headers = S3Store(BUCKET, prefix, client=client), []
    client.meta.events.register(
        "before-send.s3.PutObject", lambda request, **_: headers.append(request.headers)
    )
    assert store.create("key", "é")
    assert headers[-1]["Content-MD5"] == base64.b64encode(hashlib.md5("é".encode()).digest())
    assert store.read("key") == "é"


def test_a_fault_is_never_taken_for_an_absent_or_an_existing_key(s3):
    with pytest.raises(ClientError, match="NoSuchBucket"):
        S3Store("no-such-bucket", endpoint_url=s3).read("key")
    stranger = S3Store(BUCKET, endpoint_url=s3, aws_access_key_id="nobody", aws_secret_access_key="wrong")
    for call in (
        lambda: stranger.create("key", ""),
        lambda: stranger.read("key"),
        lambda: stranger.list("a/"),
    ):
        with pytest.raises(ClientError, match="InvalidAccessKeyId"):
            call()


def test_bad_arguments_are_named(client):
    with pytest.raises(ValidationError, match="`bucket`"):
        S3Store("s3://conversations")
    with pytest.raises(ValidationError, match="`region_name`"):
        S3Store(BUCKET, client=client, region_name="eu-west-1")
