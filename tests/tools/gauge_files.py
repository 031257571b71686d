"""Files of a field whose observables are known: U_y = diag(i^x, (-i)^x, 1), and other links 1."""

import struct

DIMS = (4, 2, 2, 4)
PLAQUETTE = (5 + 1 / 3) / 6
LINK_TRACE = (3 + 1 / 3) / 4


def links(scale=1):
    words = []
    for site in range(DIMS[0] * DIMS[1] * DIMS[2] * DIMS[3]):
        for mu in range(4):
            phase = 1j ** (site % 4) if mu == 1 else 1
            for entry in (phase, 0, 0, 0, phase.conjugate(), 0, 0, 0, 1):
                words += [scale * entry.real, scale * entry.imag]
    return struct.pack(f">{len(words)}d", *words)


def reals(data):
    return struct.unpack(f">{len(data) // 8}d", data)


def checksum():
    return f"{sum(word for word, in struct.iter_unpack('>I', links())) % 2**32:08x}"


def nersc(**changes):
    header = {
        "DATATYPE": "4D_SU3_GAUGE_3x3",
        **{f"DIMENSION_{mu + 1}": extent for mu, extent in enumerate(DIMS)},
        "FLOATING_POINT": "IEEE64BIG",
        "CHECKSUM": checksum(),
        "PLAQUETTE": PLAQUETTE,
        "LINK_TRACE": LINK_TRACE,
        **changes,
    }
    lines = "".join(f"{key} = {value}\n" for key, value in header.items())
    return f"BEGIN_HEADER\n{lines}END_HEADER\n".encode() + links()


def lime_record(kind, data):
    return struct.pack(">IHHQ128s", 0x456789AB, 1, 0xC000, len(data), kind) + data


def bare_lime(scale=1):
    """One record of links, with no lattice size and no checksum."""
    return lime_record(b"ildg-binary-data", links(scale))


def ildg(scale):
    """The same after a record that describes it."""
    extents = "".join(f"<l{axis}>{extent}</l{axis}>" for axis, extent in zip("xyzt", DIMS))
    form = f"<ildgFormat><field>su3gauge</field><precision>64</precision>{extents}</ildgFormat>"
    return lime_record(b"ildg-format", form.encode().ljust(256)) + bare_lime(scale)


def damaged_nersc():
    """Faulty files, by a word that the message about each must hold."""
    return {
        "truncated": nersc()[:-100],
        "checksum": nersc()[:-1] + b"\1",
        "plaquette": nersc(PLAQUETTE=0.5),
        "link trace": nersc(LINK_TRACE=0.5),
        "unknown format": b"no gauge field\n" * 100,
    }
