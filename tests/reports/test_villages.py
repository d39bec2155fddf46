from bot.reports.villages import summary
from tests.reports.lab import sample


async def counted(lab, upload=None):
    villages = await lab.farmers.villages(lab.id, upload and upload.id)
    return [(each.name, each.samples, each.lacking["n"]) for each in villages]


async def test_counts_follow_corrections_to_another_village_and_upload(lab, other_lab):
    first = await lab.send(
        sample(1, village="Budalur"), sample(2, village="Kalur"), sample(3, village="Kalur")
    )
    await other_lab.send(sample(4, village="Kalur"))
    assert await counted(lab) == await counted(lab, first) == [("Kalur", 2, 2), ("Budalur", 1, 1)]

    await lab.revisions.correct(lab.id, (await lab.reports())[0].id, {"village": "KALUR"}, "A slip", "Lab")
    assert await counted(lab) == await counted(lab, first) == [("Kalur", 3, 3)]

    second = await lab.upload(sample(2, village="Kalur", n=500), sample(5, village=""))
    await lab.mending.choose(lab.id, second.id, "correction")
    await lab.confirm(second)
    assert await counted(lab) == [("Kalur", 3, 2), ("", 1, 1)]
    assert await counted(lab, first) == [("Kalur", 2, 2)]
    assert await counted(lab, second) == [("", 1, 1), ("Kalur", 1, 0)]
    assert await counted(other_lab) == [("Kalur", 1, 1)]


async def test_a_search_is_paged_and_leaves_the_total_whole(bot, lab):
    await lab.send(*(sample(at, village=name) for at, name in enumerate(("Melur", "Kalur", "Kalur", "Pedi"))))
    whole, page = await bot.service.read(summary, lab.id, None, " LUR", 0, 1)
    assert (whole.samples, whole.tested["n"], [each.name for each in page.items]) == (4, 4, ["Kalur"])
    _, page = await bot.service.read(summary, lab.id, None, " LUR", page.next, 1)
    assert ([each.name for each in page.items], page.next) == (["Melur"], None)
