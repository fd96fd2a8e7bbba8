"""Knowing a file by its first bytes, above all one that is often given in place of a map."""

import re
from pathlib import Path

HEAD_BYTES = 1024
DETOUR_MAGICS = (b"MSET", b"TESM", b"DNAV", b"VAND", b"TSET", b"TEST")
"""A set, a tile and a tile cache, in each byte order."""

_UNITY = (
    "is a Unity asset, which only Unity can read; export the NavMesh from the editor as OBJ, with "
    "the script in docs/engines.md"
)
_KINDS = (
    (
        rb"version https://(git-lfs|hawser)\.github\.com/spec/",
        "",
        "is a Git LFS pointer, not the file itself; install Git LFS and run `git lfs pull`",
    ),
    (
        rb"(?is)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b",
        ".html .htm",
        "is an HTML page, not the file itself; download it again, from its raw or download link",
    ),
    # The binary form has a format number at byte 8, and the editor's version at byte 20 or 48.
    (
        rb"(?s)%YAML 1\.1\s+%TAG !u! |Unity(FS|Web|Raw)\0|.{8}\0\0\0.{9}(.{28})?\d+\.\d+\.\d+[a-z]",
        ".asset .unity .prefab",
        _UNITY,
    ),
    (rb"BLENDER[-_\d]", ".blend .blend1", "is a Blender project; export it as glTF or OBJ"),
    (
        rb"Kaydara FBX Binary|; FBX \d",
        ".fbx",
        "is an FBX file; export it as glTF or OBJ instead, or convert it in Blender",
    ),
    (
        rb"\xc1\x83\x2a\x9e",
        ".uasset .umap",
        "is an Unreal asset, which only Unreal can read; export the navmesh from the editor as OBJ",
    ),
    (
        rb"(?s)PK\x03\x04|PK\x05\x06|\x1f\x8b\x08[\0-\x1f]|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ"
        rb"|BZh\d1AY|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]",
        "",
        "is an archive; unpack it, and use the file that is inside",
    ),
    (
        rb"\x89PNG\r\n|(?s:\xff\xd8\xff.{3}(JFIF|Exif))|GIF8[79]a",
        "",
        "is a picture; export a navmesh from your engine, or draw the map in Tiled",
    ),
)
"""How each starts, the suffixes that give it away otherwise, and the refusal."""


def wrong_kind(path: Path, head: bytes) -> str | None:
    """Why a file that starts with `head` cannot be a map or a part of one, if that is plain."""
    head = head.removeprefix(b"\xef\xbb\xbf")
    if not head.strip() and len(head) < HEAD_BYTES - 3:
        return "the file is empty"
    if head[:4] in DETOUR_MAGICS:
        return None  # Detour's files may have any suffix.
    for start, suffixes, refusal in _KINDS:
        if re.match(start, head) or path.suffix.lower() in suffixes.split():
            return refusal
    return None
