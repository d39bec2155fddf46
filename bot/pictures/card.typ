// One design for the phone (input "card") and for A4 paper (input "pages"). The data is that of words.py.

#let on-paper = "pages" in sys.inputs
#let (ink, muted, leaf, cream, rule) = ("#1d2a22", "#4d5a52", "#17563a", "#f8f4e8", "#d9d3c0").map(rgb)
#let tones = (good: rgb("#1f7a45"), fair: rgb("#a85f00"), bad: rgb("#bf3022"), rich: rgb("#1f62a8"))
#let sacks = (urea: "#2a7ac0", DAP: "#d99a06", MOP: "#c9482f", SSP: "#6f7d86", FYM: "#7a5230")
#let colour-of(item) = rgb(sacks.at(item.product, default: if item.bags == none { "#3d9488" } else { "#8156a8" }))
#let (least-bag-drawn, most-bags-drawn) = (0.1, 8)

#set text(font: ("Noto Sans", "Noto Sans Tamil", "Noto Sans Devanagari"), size: 14pt, fill: ink)
#set par(leading: 0.6em, spacing: 0pt)
#set block(spacing: 0pt)

#let line-through(paint, width, first, ..rest) = place(curve(
  stroke: (paint: paint, thickness: width, cap: "round", join: "round"),
  curve.move(first), ..rest.pos().map(curve.line),
))

// Each tone has a shape too, for a grey print and for eyes that mix up red and green.
#let badge(tone, size) = box(width: size, height: size, {
  let mark = line-through.with(white, size * 0.13)
  place(circle(radius: size / 2, fill: tones.at(tone)))
  if tone == "good" { mark((27%, 52%), (44%, 69%), (73%, 34%)) }
  if tone == "bad" { mark((33%, 33%), (67%, 67%)); mark((67%, 33%), (33%, 67%)) }
  if tone == "fair" { mark((50%, 25%), (50%, 53%)); mark((50%, 74%), (50%, 75%)) }
  if tone == "rich" { mark((30%, 46%), (50%, 26%), (70%, 46%)); mark((50%, 28%), (50%, 74%)) }
})

#let sack(colour, full: 1, size: 32pt) = box(width: size * 0.78, height: size, {
  let outline(..style) = box(width: size * 0.78, height: size, curve(
    ..style,
    curve.move((6%, 3%)), curve.quad((50%, 12%), (94%, 3%)), curve.line((85%, 19%)),
    curve.quad((103%, 58%), (92%, 95%)), curve.quad((50%, 101%), (8%, 95%)),
    curve.quad((-3%, 58%), (15%, 19%)), curve.close(mode: "straight"),
  ))
  place(outline(fill: white))
  place(bottom, box(width: 100%, height: size * calc.max(full, 0.1), clip: true, place(bottom, outline(fill: colour))))
  place(outline(stroke: (paint: colour.darken(30%), thickness: size / 26, join: "round")))
  line-through((if full == 1 { white } else { colour }), size / 30, (22%, 21%), (78%, 21%))
  if full == 1 { place(center + horizon, dy: size * 0.08, circle(radius: size * 0.15, fill: white)) }
})

#let heap(colour, size) = box(width: size * 0.78, height: size * 0.85, curve(
  fill: colour, curve.move((-8%, 100%)), curve.cubic((12%, 70%), (25%, 25%), (50%, 25%)),
  curve.cubic((75%, 25%), (88%, 70%), (108%, 100%)), curve.close(mode: "straight"),
))

#let icon(item, size) = if item.bags == none or item.bags < least-bag-drawn { heap(colour-of(item), size) } else {
  sack(colour-of(item), size: size)
}

#let bags(item) = {
  let (whole, part, bag) = (calc.floor(item.bags), calc.fract(item.bags), sack.with(colour-of(item)))
  let many(..words) = text(size: 18pt, weight: "bold", words.pos().join(" "))
  let drawn = if whole > most-bags-drawn { (bag(), many("×", item.whole_bags)) } else { (bag(),) * whole }
  if part > 0 and whole > most-bags-drawn { drawn.push(many("+")) }
  if part > 0 { drawn.push(bag(full: part)) }
  grid(columns: drawn.len(), column-gutter: 3pt, align: horizon, ..drawn)
}

#let dial(gauge, radius: 23pt) = box(width: 2 * radius + 8pt, height: radius + 7pt, {
  let step = 180deg / gauge.bands.len()
  let point(angle, length) = (radius + 4pt - length * calc.cos(angle), radius + 4pt - length * calc.sin(angle))
  for (index, tone) in gauge.bands.enumerate() {
    let (first, ..rest) = range(13).map(at => point(step * index + 2deg + (step - 4deg) * at / 12, radius))
    let paint = tones.at(tone).lighten(if index == gauge.at { 0% } else { 68% })
    place(curve(stroke: 8pt + paint, curve.move(first), ..rest.map(curve.line)))
  }
  line-through(ink, 2.4pt, point(0deg, 0pt), point(step * (gauge.at + 0.5), radius - 5pt))
  place(dx: 2 * radius + 5pt, dy: -3pt, badge(gauge.bands.at(gauge.at), 14pt))
  place(dx: radius + 0.5pt, dy: radius + 0.5pt, circle(radius: 3.5pt, fill: ink))
})

// Shrinks what is too large, such as one long Tamil word in a narrow cell.
#let fitted(body) = layout(room => {
  let width = measure(body).width + 0.1pt
  scale(calc.min(1, room.width / width) * 100%, reflow: true, box(width: width, body))
})

#let gauge-cell(gauge) = {
  let tone = gauge.bands.at(gauge.at)
  let rating = text(size: 12pt, weight: "bold", fill: tones.at(tone), gauge.rating)
  stack(
    spacing: 6pt,
    dial(gauge),
    text(size: 13pt)[*#gauge.symbol* #gauge.value],
    ..if on-paper { (text(size: 9pt, fill: muted)[#gauge.unit~], text(size: 10pt, gauge.name)) },
    fitted(rating),
  )
}

#let panel(section, body) = block(width: 100%, fill: white, stroke: 0.7pt + rule, radius: 10pt, inset: 10pt, stack(
  spacing: 10pt,
  text(size: 15pt, weight: "bold", fill: leaf, section.title.trim(":")),
  body,
  ..section.notes.map(note => text(size: 12pt, fill: muted, note)),
))

#let soil(section, columns) = if section.gauges != () {
  let count = calc.min(columns, section.gauges.len())
  panel(section, grid(
    columns: (1fr,) * count, column-gutter: 4pt, row-gutter: 11pt, align: center, ..section.gauges.map(gauge-cell),
  ))
}

#let amount-line(item, size: 14pt) = grid(
  columns: (auto, 1fr, auto), column-gutter: 6pt, align: horizon,
  icon(item, 15pt), text(size: size - 1pt, item.name), text(size: size, weight: "bold", item.amount),
)

#let buy(section) = if section != none {
  let row(item) = if item.bags == none or item.bags < least-bag-drawn { amount-line(item) } else {
    stack(
      spacing: 7pt,
      [#text(size: 16pt, weight: "bold", item.name) #h(1fr) #box(text(size: 15pt, weight: "bold", item.amount))],
      pad(bottom: 3pt, bags(item)),
    )
  }
  panel(section, stack(spacing: 7pt, ..section.items.map(row)))
}

#let calendar(section) = if section != none {
  let stop(split) = block(stroke: (left: 2pt + rule), inset: (left: 13pt, bottom: 7pt), {
    place(dx: -19pt, circle(radius: 6pt, fill: leaf))
    stack(
      spacing: 5pt,
      pad(bottom: 2pt)[#text(size: 15pt, weight: "bold", split.when) #h(4pt) #box(text(size: 12pt, fill: muted, split.stage))],
      ..split.items.map(amount-line),
    )
  })
  panel(section, pad(left: 6pt, bottom: -7pt, stack(spacing: 3pt, ..section.splits.map(stop))))
}

#let cautions(card) = if card.cautions != () {
  block(width: 100%, fill: rgb("#fdeec8"), radius: 10pt, inset: 10pt, grid(
    columns: (auto, 1fr), column-gutter: 7pt, row-gutter: 9pt,
    ..card.cautions.map(caution => (badge("fair", 14pt), text(size: 12pt, caution))).flatten(),
  ))
}

#let banner(card, radius) = block(width: 100%, fill: leaf, radius: radius, inset: 13pt, stack(
  spacing: 11pt,
  text(fill: white)[#text(size: 26pt, weight: "bold", card.title) #h(1fr) #box(text(size: 18pt, card.area))],
  ..if card.verdict != "" {
    (box(fill: white, radius: 16pt, inset: (left: 5pt, right: 12pt, y: 4pt), grid(
      columns: 2, column-gutter: 6pt, align: horizon,
      badge(card.tone, 21pt), text(size: 15pt, weight: "bold", fill: tones.at(card.tone), card.verdict),
    )),)
  },
))

#let column(..parts) = stack(spacing: 7pt, ..parts.pos().filter(part => part != none))
#let credit(card) = pad(4pt, text(size: 11pt, fill: muted)[#card.source #h(1fr) #text(fill: leaf)[*Bhumitra*]])

#let invitation(sheet) = block(width: 100%, stroke: 1.2pt + leaf, radius: 10pt, inset: 10pt, grid(
  columns: (auto, 1fr), column-gutter: 12pt, align: horizon,
  if sheet.qr != none { image(bytes(sheet.qr), format: "svg", width: 96pt) },
  stack(
    spacing: 10pt,
    text(size: 13pt, sheet.invitation),
    text(size: 22pt, weight: "bold", tracking: 1pt, sheet.code),
    text(size: 11pt, fill: muted)[#sheet.expiry #h(1fr) #sheet.address],
  ),
))

#let paper(sheet) = {
  let card = sheet.card
  set text(lang: card.language)
  let body = block(width: 660pt, column(
    pad(bottom: 6pt, text(size: 20pt, weight: "bold", fill: leaf, sheet.kvk)),
    pad(bottom: 6pt, text(size: 15pt, sheet.farmer)),
    banner(card, 10pt),
    soil(card.soil, 6),
    if card.buy != none { grid(columns: (1fr, 1fr), gutter: 7pt, buy(card.buy), calendar(card.calendar)) },
    cautions(card),
    invitation(sheet),
    credit(card),
  ))
  // Always one page: a long plan is set smaller.
  page(paper: "a4", margin: 12mm, layout(room => {
    let size = measure(body)
    let factor = calc.min(room.width / size.width, room.height / size.height)
    place(top + center, scale(factor * 100%, reflow: true, box(..size, body)))
  }))
}

#if on-paper {
  for sheet in json(bytes(sys.inputs.pages)) { paper(sheet) }
} else {
  let card = json(bytes(sys.inputs.card))
  set text(lang: card.language)
  page(width: 360pt, height: auto, margin: 0pt, fill: cream, {
    banner(card, 0pt)
    pad(7pt, column(soil(card.soil, 4), buy(card.buy), calendar(card.calendar), cautions(card), credit(card)))
  })
}
