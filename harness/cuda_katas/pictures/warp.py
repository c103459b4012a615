"""Where the lanes of one warp's request land: on banks, or on sectors."""

from collections import defaultdict
from dataclasses import dataclass, field

from cuda_katas import schema

LANES = BANKS = 32
BANK_BYTES, SECTOR_BYTES = 4, 32

#: For each bank that works in a wavefront, the lanes that get its word.
Wavefront = dict[int, list[int]]


@dataclass
class Sector:
    number: int
    follows_gap: bool
    #: The lanes that start at each byte of the sector.
    lanes: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))


def active_lanes(sample: schema.Request) -> dict[int, int]:
    """The byte offset of each lane that takes part."""
    return {lane: at for lane, at in enumerate(sample["offsets"]) if at is not None}


def wavefronts(sample: schema.Request) -> list[Wavefront]:
    """Deal a shared request out in turns: a bank serves one word in each, a group at a time."""
    turns: list[Wavefront] = []
    group_lanes = sample["group_lanes"]
    for group in range(LANES // group_lanes):
        queues: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for lane, at in active_lanes(sample).items():
            if lane // group_lanes == group:
                for word in range(at // BANK_BYTES, (at + sample["size"] - 1) // BANK_BYTES + 1):
                    queues[word % BANKS][word].append(lane)
        waiting = {bank: list(words.values()) for bank, words in queues.items()}
        for turn in range(max(map(len, waiting.values()), default=0)):
            turns.append(
                {bank: words[turn] for bank, words in waiting.items() if turn < len(words)}
            )
    return turns


def sectors(sample: schema.Request) -> list[Sector]:
    """The sectors of a global request, in address order."""
    touched: list[Sector] = []
    for lane, at in sorted(active_lanes(sample).items(), key=lambda item: item[1]):
        number, byte = divmod(at, SECTOR_BYTES)
        if not touched or touched[-1].number != number:
            touched.append(Sector(number, bool(touched) and touched[-1].number != number - 1))
        touched[-1].lanes[byte].append(lane)
    return touched
