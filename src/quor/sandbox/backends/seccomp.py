"""The system calls that a sandbox may not make, as a classic BPF program or an engine's profile.

It is a deny-list: namespaces and mounts, debugging other processes, and the kernel interfaces that
exploits favour and ordinary programs do without. Refusals are errors, not deaths, so that programs
which merely probe for a feature carry on.
"""

import os
import struct

from quor.sandbox.errors import StartError

_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

# Numbers on x86_64 and on aarch64.
DENIED = {
    "ptrace": (101, 117),
    "syslog": (103, 116),
    "pivot_root": (155, 41),
    "chroot": (161, 51),
    "acct": (163, 89),
    "mount": (165, 40),
    "umount2": (166, 39),
    "swapon": (167, 224),
    "swapoff": (168, 225),
    "reboot": (169, 142),
    "init_module": (175, 105),
    "delete_module": (176, 106),
    "quotactl": (179, 60),
    "kexec_load": (246, 104),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "unshare": (272, 97),
    "perf_event_open": (298, 241),
    "fanotify_init": (300, 262),
    "open_by_handle_at": (304, 265),
    "setns": (308, 268),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "finit_module": (313, 273),
    "kexec_file_load": (320, 294),
    "bpf": (321, 280),
    "userfaultfd": (323, 282),
    "open_tree": (428, 428),
    "move_mount": (429, 429),
    "fsopen": (430, 430),
    "fsconfig": (431, 431),
    "fsmount": (432, 432),
    "fspick": (433, 433),
    "pidfd_getfd": (438, 438),
    "mount_setattr": (442, 442),
}
# These answer "no such call", on which libc and libuv use older ones. A filter cannot read clone3's flags.
ABSENT = {"io_uring_setup": 425, "io_uring_enter": 426, "io_uring_register": 427, "clone3": 435}
_CLONE, _IOCTL, _SOCKET, _FALLOCATE = (56, 220), (16, 29), (41, 198), (285, 47)

_NEW_NAMESPACES = 0x7E020000
_TERMINAL_INJECTION = (0x5412, 0x541C)  # TIOCSTI, TIOCLINUX
_FAMILIES = (1, 2, 10, 16)  # Unix, IPv4, IPv6 and netlink; vsock has no namespace
_EPERM, _ENOSYS, _EOPNOTSUPP, _EAFNOSUPPORT = (
    1,
    38,
    95,
    97,
)  # as Linux numbers them, which the host may not be
_X32 = 0x40000000

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24

_Step = tuple[int, int, int, int]  # operation, steps skipped if true, steps skipped if false, operand
_ALLOW: _Step = (_RETURN, 0, 0, 0x7FFF0000)


def _refuse(code: int = _EPERM) -> _Step:
    return (_RETURN, 0, 0, 0x00050000 | code)


def _when(test: int, operand: int, *steps: _Step) -> list[_Step]:
    return [(test, 0, len(steps), operand), *steps]


def program() -> bytes:
    machine = os.uname().machine
    if machine not in _ARCHITECTURES:
        raise StartError(f"There is no system call filter for {machine}; use an x86_64 or aarch64 machine.")
    column, architecture = _ARCHITECTURES[machine]
    steps = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, architecture), _refuse(), (_LOAD, 0, 0, _NUMBER)]
    steps += _when(_IF_AT_LEAST, _X32, _refuse(_ENOSYS))
    for numbers in DENIED.values():
        steps += _when(_IF_EQUAL, numbers[column], _refuse())
    for number in ABSENT.values():
        steps += _when(_IF_EQUAL, number, _refuse(_ENOSYS))
    # One such call could take a whole disk between two samples. libc then writes the blocks itself.
    steps += _when(_IF_EQUAL, _FALLOCATE[column], _refuse(_EOPNOTSUPP))
    clone = _when(_IF_ANY_BIT, _NEW_NAMESPACES, _refuse())
    ioctl = [step for request in _TERMINAL_INJECTION for step in _when(_IF_EQUAL, request, _refuse())]
    families = [step for family in _FAMILIES for step in _when(_IF_EQUAL, family, _ALLOW)]
    first, second = (_LOAD, 0, 0, _FIRST_ARGUMENT), (_LOAD, 0, 0, _SECOND_ARGUMENT)
    steps += _when(_IF_EQUAL, _CLONE[column], first, *clone, _ALLOW)
    steps += _when(_IF_EQUAL, _IOCTL[column], second, *ioctl, _ALLOW)
    steps += _when(_IF_EQUAL, _SOCKET[column], first, *families, _refuse(_EAFNOSUPPORT))
    return b"".join(struct.pack("HBBI", *step) for step in [*steps, _ALLOW])


def profile() -> str:
    """The same filter, as podman and docker take it."""
    import json  # bubblewrap's start does not wait for it

    def refuse(names: list[str], code: int = _EPERM, **test: int | str) -> dict[str, object]:
        return {"names": names, "action": "SCMP_ACT_ERRNO", "errnoRet": code, "args": [test] if test else []}

    def refuse_bits(name: str, index: int, mask: int, bits: int) -> dict[str, object]:
        return refuse([name], index=index, op="SCMP_CMP_MASKED_EQ", value=mask, valueTwo=bits)

    rules = [refuse([*DENIED]), refuse([*ABSENT], _ENOSYS), refuse(["fallocate"], _EOPNOTSUPP)]
    rules += [refuse_bits("clone", 0, 1 << n, 1 << n) for n in range(32) if _NEW_NAMESPACES >> n & 1]
    rules += [refuse_bits("ioctl", 1, 0xFFFFFFFF, request) for request in _TERMINAL_INJECTION]
    families = [("SCMP_CMP_EQ", n) for n in range(max(_FAMILIES)) if n not in _FAMILIES]
    for op, family in (*families, ("SCMP_CMP_GT", max(_FAMILIES))):
        rules.append(refuse(["socket"], _EAFNOSUPPORT, index=0, op=op, value=family))
    return json.dumps({"defaultAction": "SCMP_ACT_ALLOW", "syscalls": rules})
