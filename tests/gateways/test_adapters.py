from itertools import permutations
from xml.etree import ElementTree

import pytest
from pydantic import ValidationError

from bot.channels import gateways
from bot.channels.gateways.twilio import signature
from bot.settings import Settings
from tests.reports.lab import phone, sample
from tests.service.fake_vendors import android_event, twilio_call
from tests.service.harness import PHONE


async def checks(**settings):
    return [await each.check() for each in gateways.configured(Settings(_env_file=None, **settings))]


def test_twilio_signatures_match_those_of_its_sdk():
    call = {"CallSid": "CA1234567890ABCDE", "Caller": "+14158675309", "Digits": "1234"}
    call |= {"From": "+14158675309", "To": "+18005551212"}
    url = "https://mycompany.com/myapp.php?foo=1&bar=2"
    assert signature("12345", url, [*call.items()]) == "RSOYDt4T1cUTdK1PDd93/VVr8B8="
    sms = {"Body": "மண் 12", "From": PHONE, "FromCity": "", "MessageSid": "SM0001", "To": "+15005550006"}
    url = "https://kvk.example/sms/twilio"
    assert signature("test-token", url, [*sms.items()]) == "VRIVkrtxhbAjjAgtR6JE/M1VFmE="


async def test_twilio_behind_a_proxy_is_believed_and_answered_in_xml(harness, vendors):
    bot = await harness.start(**vendors.twilio_settings | {"twilio_sid": None})
    form = {"Body": "மண் <12>", "From": PHONE, "FromCity": "", "MessageSid": "SM1", "Novel": "x"}
    first = await (await twilio_call(bot, **form)).text()
    assert "தமிழ்" in "".join(ElementTree.fromstring(first).itertext())
    assert await (await twilio_call(bot, origin="https://kvk.example:443", **form)).text() == first
    assert (await twilio_call(bot, origin=bot.url, **form)).status == 403
    right = signature("test-token", "https://kvk.example/webhooks/sms/twilio", [*form.items()])
    for headers in ({}, {"X-Twilio-Signature": right}):
        assert (await bot.post("/webhooks/sms/twilio", headers, data=form | {"Body": "1"})).status == 403
    assert bot.count("inbox") == 1


async def test_a_webhook_without_its_secret_is_off(bot):
    for name in ("android", "kannel", "twilio"):
        assert (await bot.post(f"/webhooks/sms/{name}")).status == 404


async def test_twilio_reports_delivery_and_opt_outs(lab_on, harness, vendors):
    lab = await lab_on(**vendors.twilio_settings)
    vendors.opted_out.add(phone(1))
    await lab.send(*map(sample, (1, 2, 3, 4)))
    callbacks = {
        form["To"]: form["StatusCallback"].removeprefix("https://kvk.example") for form in vendors.twilio
    }
    for number, status, code in (
        (2, "delivered", ""),
        (2, "sent", ""),
        (3, "undelivered", "30003"),
        (4, "failed", "21610"),
    ):
        to = phone(number)
        await twilio_call(
            harness, callbacks[to], MessageSid="SM", MessageStatus=status, ErrorCode=code, To=to
        )
    assert [(each.status, each.reason, each.detail) for each in await lab.reports()] == [
        ("held", "stopped", None),
        ("sent", "delivered", None),
        ("failed", "undelivered", "code 30003"),
        ("failed", "undelivered", "code 21610"),
    ]
    await twilio_call(harness, MessageSid="SM9", From=phone(5), Body="unsubscribe", OptOutType="STOP")
    assert sorted(harness.column("SELECT phone FROM contacts WHERE stopped")) == [*map(phone, (1, 4, 5))]
    await twilio_call(harness, MessageSid="SM10", From=phone(5), Body="unstop", OptOutType="START")
    assert phone(5) not in harness.column("SELECT phone FROM contacts WHERE stopped")


async def test_the_phone_is_believed_by_its_signature(harness, vendors):
    bot = await harness.start(**vendors.android_settings)
    body = '{"event":"sms:received","payload":{"message":"மண் 12"}}'
    signed = {"X-Signature": "bc04566d45baf35b055fcd1dd7acec3602490e9de29c96893376ee284f899edf"}

    async def status(headers, body=body):
        return (await bot.post("/webhooks/sms/android", headers, data=body.encode())).status

    assert await status(signed | {"X-Timestamp": "1700000000"}) == 200
    assert await status(signed | {"X-Timestamp": "1700000000"}, body.replace("12", "13")) == 403
    assert await status(signed | {"X-Timestamp": "1700000001"}) == await status({}) == 403


async def test_an_sms_that_the_phone_reports_twice_is_one_answer(harness, vendors):
    bot = await harness.start(**vendors.android_settings)
    sms = {"message": "1", "messageId": "a8", "receivedAt": "2026-06-05T11:41:31.000+05:30"}
    await android_event(bot, "sms:received", "e1", sender=PHONE, **sms)
    await android_event(bot, "sms:received", "e2", phoneNumber=PHONE, **sms)
    await android_event(bot, "system:ping")
    await bot.all_sent()
    assert bot.count("inbox") == len(vendors.phone) == 1
    await android_event(bot, "sms:received", "e3", sender=PHONE, **sms | {"messageId": "b9"})
    await bot.all_sent()
    assert bot.count("inbox") == len(vendors.phone) == 2
    await android_event(bot, "sms:failed", messageId=next(iter(vendors.phone)), reason="No service")
    assert bot.column("SELECT status FROM outbox ORDER BY id") == ["failed", "sent"]


async def test_failed_wins_in_any_order_and_a_retry_is_a_new_message(lab_on, harness, vendors):
    lab = await lab_on(**vendors.android_settings)
    orders = sorted(set(permutations(("sms:delivered", "sms:failed", "sms:delivered"))))
    upload = await lab.send(*map(sample, range(len(orders))))
    first_ids = list(vendors.phone)
    for message_id, order in zip(first_ids, orders, strict=True):
        for event in order:
            await android_event(harness, event, messageId=message_id, reason="Radio off")
    assert await lab.outcomes() == [("failed", "undelivered")] * 3
    await lab.deliveries.retry(lab.id, upload_id=upload.id)
    await harness.pushed()
    for message_id in (*first_ids, "not-ours", "reports-" + "9" * 30 + "-0"):
        await android_event(harness, "sms:failed", messageId=message_id)
    assert await lab.outcomes() == [("sent", "sms")] * 3 and len(vendors.phone) == 6


async def test_the_phone_drops_the_repeat_of_a_send_whose_answer_was_lost(lab_on, harness, vendors):
    lab = await lab_on(**vendors.android_settings)
    vendors.lost_answers.append(True)
    await lab.send(sample(1))
    await harness.pushed(seconds=1)
    assert await lab.outcomes() == [("sent", "sms")]
    assert (vendors.attempts, len(vendors.phone)) == (2, 1)


async def test_a_check_finds_what_is_wrong_and_sends_nothing(vendors, gateway):
    android, twilio = (
        vendors.android_settings,
        vendors.twilio_settings | {"public_url": "https://kvk.example"},
    )
    assert await checks(**android, **twilio, **gateway.settings, sms_send_by="android") == [None] * 3
    assert await checks(**android | {"android_password": "x"}) == ["The gateway answered 401"]
    assert await checks(**twilio | {"twilio_token": "x"}) == ["The gateway answered 401"]
    vendors.hooks.remove("sms:failed")
    assert await checks(**android) == ["The phone has no webhook for sms:failed"]
    assert vendors.attempts == len(gateway.ids) == 0
    await vendors.stop()
    assert "cannot be reached" in (await checks(**android))[0]


async def test_settings_that_cannot_work_are_refused_by_name(vendors, gateway):
    for settings, cause in (
        ({"android_secret": "k"}, "BHUMITRA_ANDROID_URL"),
        ({"twilio_token": "k"}, "BHUMITRA_PUBLIC_URL"),
        ({"kannel_secret": "50%"}, "characters"),
        ({"sms_send_by": "kannel"}, "none is"),
        (vendors.android_settings | gateway.settings, "android, generic"),
    ):
        with pytest.raises(ValidationError, match=cause):
            Settings(_env_file=None, **settings)
    assert "phone-password" in Settings(_env_file=None, **vendors.android_settings).secrets()
