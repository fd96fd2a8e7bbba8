"""The comparison's gains as bars, in SVG."""

WIDTH, LEFT, BAR, LONGEST = 760, 250, 22, 450
STYLE = """text { font: 14px sans-serif; fill: #1f2328 } .title { font-weight: bold }
.bar { fill: #2f81f7 } .peer { fill: #8c959f }"""


def draw(gains):
    """`gains` has, for each title, the gain at each number of enemies."""
    parts, y = [], 8
    for title, by_enemies in gains.items():
        parts.append(f'<text class="title" x="12" y="{y + 18}">{title}</text>')
        y += 28
        bars = {"The peer": 1.0} | {f"{n:,} enemies a room": x for n, x in by_enemies.items()}
        for number, (label, gain) in enumerate(bars.items()):
            width = round(LONGEST * gain / max(bars.values()))
            parts += [
                f'<text x="{LEFT - 8}" y="{y + 14}" text-anchor="end">{label}</text>',
                f'<rect class="{"bar" if number else "peer"}" x="{LEFT}" y="{y}" '
                f'width="{width}" height="{BAR - 4}"/>',
                f'<text x="{LEFT + width + 6}" y="{y + 14}">{gain:.1f}x</text>',
            ]
            y += BAR
        y += 6
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}">'
    ground = '<rect width="100%" height="100%" fill="white"/>'
    return "\n".join([head, f"<style>{STYLE}</style>", ground, *parts, "</svg>", ""])
