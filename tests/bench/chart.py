"""Draws the ratios of a table that training.py printed: chart.py <TABLE >CHART.svg."""

import math
import sys

LEFT, PER_DOUBLING, ROW = 90, 80, 24


def place(ratio):
    return round(LEFT + PER_DOUBLING * (math.log2(ratio) + 1))


def main():
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in sys.stdin if line.startswith("|")][2:]
    bottom = 34 + ROW * len(rows)
    font = 'font-family="sans-serif" font-size="13"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 {bottom + 24}" {font}>')
    print('<rect width="100%" height="100%" fill="white"/>')
    print(f'<text x="{LEFT}" y="20" font-weight="bold">Training speed, as a multiple of the fastest peer\'s</text>')
    for ratio in (1, 2, 4, 8, 16, 32, 64):
        print(f'<path d="M{place(ratio)} 30V{bottom}" stroke="{"#222" if ratio == 1 else "#ddd"}"/>')
        print(f'<text x="{place(ratio)}" y="{bottom + 16}" text-anchor="middle">{ratio}×</text>')
    for k, (name, *_, peer, _, _, ratio) in enumerate(rows):
        top, end = 36 + ROW * k, place(float(ratio))
        print(f'<path d="M{place(1)} {top + 8}H{end}" stroke="#0072b2" stroke-width="16"/>')
        print(f'<text x="{place(1) - 10}" y="{top + 13}" text-anchor="end">{name}</text>')
        print(f'<text x="{max(end, place(1)) + 6}" y="{top + 13}">{float(ratio):.1f}× {peer}</text>')
    print("</svg>")


if __name__ == "__main__":
    main()
