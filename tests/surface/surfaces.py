"""Reads what each language makes public from what its tools build, so that no list is kept by hand."""

import inspect
import json
import re
from collections import defaultdict
from pathlib import Path

import towline
import towline.testing

ROOT = Path(__file__).parents[2]

Surface = dict[str, set[str]]
"""The methods and properties of each public type, in snake_case. Free functions are under `FUNCTIONS`."""
FUNCTIONS = "functions"


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def python() -> Surface:
    surface: Surface = defaultdict(set)
    for module in towline, towline.testing:
        for name in module.__all__:
            value = getattr(module, name)
            if inspect.isfunction(value):
                surface[FUNCTIONS].add(name)
            elif inspect.isclass(value):
                bases = [base for base in value.__mro__ if base.__module__.startswith("towline")]
                members = [(key, member) for base in bases for key, member in vars(base).items()]
                surface[name] = {
                    key
                    for key, member in members
                    if key[0] != "_" and hasattr(member, "__get__") and not inspect.ismemberdescriptor(member)
                }
    return surface


def node() -> Surface:
    """From the declaration files, since the package exports most handles only as types."""
    dist = ROOT / "bindings-node/dist"
    classes: dict[str, tuple[str, set[str]]] = {}
    functions = set()
    for file in dist.rglob("*.d.ts"):
        text = re.sub(r"/\*.*?\*/", "", file.read_text(), flags=re.DOTALL)
        functions |= set(re.findall(r"^export declare function (\w+)", text, re.MULTILINE))
        declaration = r"^export (?:declare )?(?:abstract )?(class|interface) (\w+)([^\n]*)\{\n(.*?)^\}"
        for kind, name, heritage, body in re.findall(declaration, text, re.MULTILINE | re.DOTALL):
            # In an interface, a property that is not read-only is an option.
            data = r"(?!\w+\??:)" if kind == "interface" else ""
            members = re.findall(rf"^    {data}(?:static |get |readonly )*(\w+)\??[(<:]", body, re.MULTILINE)
            parent = re.search(r"extends (\w+)", re.sub(r"<.*?>", "", heritage))
            classes[name] = (parent[1] if parent else "", set(members) - {"constructor"})

    def inherited(name: str) -> set[str]:
        return classes[name][1] | inherited(classes[name][0]) if name in classes else set()

    exported = _exports(dist / "index.d.ts") | _exports(dist / "testing.d.ts")
    surface = {name: inherited(name) for name in exported & classes.keys()}
    surface[FUNCTIONS] = exported & functions
    return {name: set(map(snake_case, members)) for name, members in surface.items()}


def _exports(file: Path) -> set[str]:
    text = file.read_text()
    names = set(re.findall(r"^export (?:declare |abstract )*(?:class|interface|function) (\w+)", text, re.M))
    for listed in re.findall(r"^export (?:type )?\{(.*?)\}", text, re.MULTILINE | re.DOTALL):
        names |= set(re.findall(r"\w+", listed))
    for module in re.findall(r"^export (?:type )?\* from '(.*)\.js'", text, re.MULTILINE):
        names |= _exports(file.parent / f"{module}.d.ts")
    return names


def rust() -> Surface:
    """From rustdoc's pages, which leave out what is hidden. A type also has the methods of its traits."""
    pages = ROOT / "target/doc/towline"
    surface: Surface = defaultdict(set)
    traits: dict[str, list[str]] = {}
    listed = re.findall(
        r'href="([\w/]*?(struct|enum|trait|fn)\.(\w+)\.html)"', (pages / "all.html").read_text()
    )
    for page, kind, name in listed:
        if kind == "fn":
            surface[FUNCTIONS].add(name)
        else:
            method = r'<section id="(?:ty)?method\.(\w+)(?:-\d+)?" class="method">'
            text = (pages / page).read_text()
            surface[name] = set(re.findall(method, text))
            traits[name] = re.findall(
                rf'<section id="impl-(\w+)-for-{name}"', text.partition('id="blanket-')[0]
            )
    for name, implemented in traits.items():
        surface[name] = surface[name].union(*(surface.get(trait, ()) for trait in implemented))
    return surface


def swift() -> Surface:
    """From the compiler's symbol graphs, which count the methods that a protocol's extension adds."""
    surface: Surface = defaultdict(set)
    for graph in (ROOT / ".cache/surface").glob("*.symbols.json"):
        symbols = json.loads(graph.read_text())["symbols"]
        for symbol in symbols:
            *owners, name = symbol["pathComponents"]
            kind, member = symbol["kind"]["identifier"], snake_case(name.partition("(")[0])
            # What the standard library adds to a sequence is not Towline's.
            if not re.match(r"s:(7Towline|14TowlineTesting)", symbol["identifier"]["precise"]):
                continue
            if kind == "swift.func":
                surface[FUNCTIONS].add(member)
            elif kind in ("swift.method", "swift.type.method", "swift.property") and len(owners) == 1:
                surface[owners[0]].add(member)
            elif kind in ("swift.class", "swift.struct", "swift.enum", "swift.protocol") and not owners:
                surface[name] |= set()
    return surface


def data_types() -> set[str]:
    """The types that are generated for every language from one definition."""
    generated = (ROOT / "bindings-node/src/generated/types.ts").read_text()
    return set(re.findall(r"^export (?:interface|type) (\w+)", generated, re.MULTILINE))
