#let card = json(bytes(sys.inputs.card))
#let indic = ("Noto Sans Tamil", "Noto Sans Devanagari")
#set page(width: 480pt, height: auto, margin: 20pt)
#set text(font: ("Noto Sans", ..indic), size: 10pt)

#let details = card.head.slice(1).zip(card.details)
#let keys = ("number", "label", "value", "unit", "rating", "normal")
#let results(shown, ..style) = table(
  ..style,
  ..shown.map(key => strong(card.columns.at(keys.position(each => each == key)))),
  ..card.rows.map(row => shown.map(key => row.at(key))).flatten(),
)

// The national card of 2017: a ruled table with row numbers and normal ranges.
#if card.layout == "ruled" {
  align(center, text(15pt, strong(card.head.first())))
  table(columns: (1fr,) * 4, stroke: 0.5pt, ..details.flatten())
  results(
    keys, columns: (auto, 1fr, auto, auto, auto, auto), stroke: 0.5pt, inset: 6pt,
    fill: (_, y) => if y == 0 { rgb("#bfe0b0") },
  )
}

// A lab's report: a serif face, no rules, and the normal range before the value.
#if card.layout == "report" {
  set text(font: ("Libertinus Serif", ..indic), size: 11pt)
  text(16pt, card.head.first())
  parbreak()
  details.map(pair => pair.join(": ")).join(linebreak())
  line(length: 100%)
  results(
    ("label", "unit", "normal", "value"), columns: (1fr, 85pt, 85pt, 70pt), stroke: none,
    align: (left, left, center, right),
  )
}

// A wide card: the farmer's details at the side, and each unit in its value's cell.
#if card.layout == "wide" {
  set page(width: 620pt, fill: rgb("#fdf6d8"))
  grid(
    columns: (175pt, 1fr), gutter: 16pt,
    [#text(14pt, strong(card.head.first())) #table(columns: 2, stroke: none, inset: 7pt, ..details.flatten())],
    table(
      columns: (auto, 1fr, auto, auto), stroke: none, inset: 7pt,
      fill: (_, y) => if calc.even(y) { rgb("#dcebd0") },
      ..card.rows.map(row => (row.number + ".", row.label, row.value + " " + row.unit, row.rating)).flatten(),
    ),
  )
}

// Two tight tables side by side, in a typewriter's face, with doses below.
#if card.layout == "halves" {
  set page(width: 640pt)
  set text(font: ("DejaVu Sans Mono", ..indic), size: 9pt, fill: rgb("#1c2660"))
  let half(rows) = table(
    columns: (auto, 1fr, auto, auto), align: (right, left, center, left), stroke: (y: 0.4pt),
    ..card.columns.slice(0, 4).map(strong),
    ..rows.map(row => (row.number, row.label, row.value, row.unit)).flatten(),
  )
  block(fill: rgb("#f6d9b8"), width: 100%, inset: 8pt, text(14pt, card.head.first()))
  details.map(pair => pair.join(" ")).join(h(1fr))
  grid(columns: (1fr, 1fr), gutter: 14pt, half(card.rows.slice(0, 6)), half(card.rows.slice(6)))
  table(columns: (90pt,) * 3, [Urea], [DAP], [MOP], [110 kg], [50 kg], [35.5 kg])
}

// Small, thin print: results without row numbers, beside a numbered table of doses with taller rows.
#if card.layout == "advice" {
  set page(width: 700pt, fill: rgb("#e9f1f7"))
  set text(font: ("New Computer Modern", ..indic), size: 11pt)
  align(center, text(16pt, strong(card.head.first())))
  grid(columns: (1fr,) * 3, row-gutter: 8pt, ..details.map(pair => pair.join(" : ")))
  let doses = ("20", "25", "10", "12.5", "10", "5")
  grid(
    columns: (1fr, 260pt), gutter: 12pt,
    results(("label", "value", "unit", "rating"), columns: (1fr, auto, auto, auto), stroke: (x: 0.5pt)),
    table(
      columns: (auto, 1fr, auto), stroke: 0.5pt, inset: (x: 5pt, y: 11pt),
      ..doses.enumerate().map(((at, dose)) => (
        card.rows.at(at).number, card.rows.at(at + 6).label, dose + " " + card.rows.at(3).unit,
      )).flatten(),
    ),
  )
}

// A slip whose rows come in three groups, with the rating before the value and doses below.
#if card.layout == "slip" {
  set page(width: 430pt, fill: rgb("#f7e6ea"))
  box(width: 100%, stroke: 1.5pt, inset: 8pt, align(center, text(15pt, strong(card.head.first()))))
  grid(columns: (1fr, 1fr), row-gutter: 7pt, ..details.map(pair => pair.join(" - ")))
  for (title, rows) in (("A", card.rows.slice(0, 3)), ("B", card.rows.slice(3, 6)), ("C", card.rows.slice(6))) {
    block(below: 4pt, strong(title + ") " + card.columns.at(1)))
    table(
      columns: (1fr, 70pt, 55pt, 85pt), align: (left, left, right, left),
      stroke: (x: none, y: (thickness: 0.5pt, dash: "dotted")),
      ..rows.map(row => (row.label, row.rating, strong(row.value), row.unit)).flatten(),
    )
  }
  grid(columns: (1fr,) * 3, row-gutter: 6pt, [Urea], [SSP], [MOP], [87 kg], [125 kg], [33.5 kg])
}

// Held out from tuning: tiles that run across the page, each with its label above its value and its range.
#if card.layout == "tiles" {
  set page(width: 560pt)
  block(width: 100%, fill: rgb("#2d6a3e"), inset: 9pt, text(15pt, fill: white, strong(card.head.first())))
  grid(columns: (1fr, 1fr), row-gutter: 7pt, ..details.map(pair => pair.join(": ")))
  grid(
    columns: (1fr,) * 3, gutter: 8pt,
    ..card.rows.map(row => block(width: 100%, fill: rgb("#f1efe2"), radius: 5pt, inset: 8pt, stack(
      spacing: 8pt, row.label, [#text(13pt, strong(row.value)) #row.unit], text(9pt)[#row.rating #h(1fr) #row.normal],
    ))),
  )
}
