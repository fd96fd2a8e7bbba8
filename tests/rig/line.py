"""One direction of a seeded bad line, which says when what is sent will arrive."""

from math import inf

SEGMENT_BYTES = 1400


class Line:
    def __init__(self, random, loss=0.0, round_trip_s=0.15, jitter_s=0.015, bytes_per_s=inf):
        self._random, self.loss, self.bytes_per_s = random, loss, bytes_per_s
        self.round_trip_s, self.jitter_s = round_trip_s, jitter_s
        self.queue_s = 0.5
        """What would wait longer for a full line is dropped."""
        self.dark_until = -inf
        self.datagram_bytes_max = inf
        self.datagrams = []
        """The size of each that was sent."""
        self._busy_until = self._stream_until = -inf

    def _arrival(self, now, size):
        if now < self.dark_until or self._busy_until > now + self.queue_s:
            return None
        self._busy_until = max(self._busy_until, now) + size / self.bytes_per_s
        if self._random.random() < self.loss:
            return None
        jitter_s = self._random.uniform(-self.jitter_s, self.jitter_s)
        return self._busy_until + self.round_trip_s / 2 + jitter_s

    def datagram(self, now, size):
        """None if it is lost."""
        self.datagrams.append(size)
        return self._arrival(now, size) if size <= self.datagram_bytes_max else None

    def stream(self, now, size):
        """As TCP: a lost segment is sent again ever more slowly, and holds up all behind it."""
        for start in range(0, size + 1, SEGMENT_BYTES):
            arrival = self._arrival(now, min(size - start, SEGMENT_BYTES))
            sent, wait_s = now, self.round_trip_s + 0.1
            while arrival is None:
                sent, wait_s = sent + wait_s, min(2 * wait_s, 8.0)
                if sent >= self.dark_until and self._random.random() >= self.loss:
                    arrival = sent + self.round_trip_s / 2
            self._stream_until = max(self._stream_until + 1e-6, arrival)
        return self._stream_until
