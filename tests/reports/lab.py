"""A KVK's officer, working through the same operations as the desk."""

import csv
import io


def phone(number):
    return f"+9198765{number:05}"


def sample(number, **changes):
    return {
        "sample_id": f"S-{number}",
        "name": f"Murugan {number}",
        "phone": phone(number),
        "village": "Orathur",
        "language": "en",
        "district": "thanjavur",
        "crop": "rice",
        "area_acre": 2,
        "ph": 6.5 + number % 100 / 100,
        "n": 200 + number % 300,
        "p": 18,
        "k": 300,
    } | changes


def sheet(*samples):
    text = io.StringIO()
    writer = csv.DictWriter(text, samples[0])
    writer.writeheader()
    writer.writerows(samples)
    return text.getvalue().encode()


class Lab:
    def __init__(self, bot, name, district):
        self.bot = bot
        ((self.id,),) = bot.rows("INSERT INTO kvks (name) VALUES (?) RETURNING id", name)
        bot.rows("INSERT INTO kvk_districts (district, kvk_id) VALUES (?, ?)", district, self.id)

    def __getattr__(self, part):
        return getattr(self.bot.service.reports, part)

    async def settled(self, upload_id):
        return await self.uploads.settled(self.id, upload_id, 30)

    async def upload(self, *samples, **options):
        upload = await self.uploads.create(self.id, "lab.csv", sheet(*samples), **options)
        return await self.settled(upload.id)

    async def confirm(self, upload):
        await self.uploads.confirm(self.id, upload.id)
        assert (await self.settled(upload.id)).status == "confirmed"
        await self.bot.pushed()
        return upload

    async def send(self, *samples):
        return await self.confirm(await self.upload(*samples))

    async def rows(self, upload):
        return (await self.preview.rows(self.id, upload.id)).items

    async def verdicts(self, upload):
        return [row.verdict for row in await self.rows(upload)]

    async def reports(self):
        return (await self.deliveries.page(self.id)).items

    async def outcomes(self):
        return [
            (each.status, each.channel if each.status == "sent" else each.reason)
            for each in await self.reports()
        ]
