"""Linear's whole schema, read back from the TypeScript types that its SDK generates from it."""

import functools
import re
from pathlib import Path

import graphql as g

_SDK = Path(__file__).parents[1] / "apps/node_modules/@linear/sdk/dist"


@functools.cache
def schema():
    declarations = max(_SDK.glob("index*.d.mts"), key=lambda file: file.stat().st_size).read_text()
    text = re.sub(r"/\*\*.*?\*/", "", declarations, flags=re.DOTALL)
    shapes = {
        name: (re.findall(r"\w+", parents), re.findall(r"^  (\w+)(\??): (.+);$", body, re.M))
        for name, parents, body in re.findall(r"^type (\w+) = ((?:\w+ & )*)\{\n(.*?)^\};", text, re.M | re.S)
    }
    enums = dict(re.findall(r"^declare enum (\w+) \{([^}]*)\}", text, re.M))
    unions = dict(re.findall(r"^type (\w+) = (\w+(?: \| \w+)*);", text, re.M))
    spelled = {name.lower(): name for name in shapes}
    objects = {name for name, (_, fields) in shapes.items() if fields and fields[0][0] == "__typename"}
    interfaces = {parent for name in objects for parent in shapes[name][0]}

    def written(source):
        """`Maybe<Array<Issue>>` is `[Issue!]`."""
        wrapper, _, inner = source.partition("<")
        if wrapper.endswith("Maybe"):
            return written(inner[:-1]).of_type
        return g.GraphQLNonNull(g.GraphQLList(written(inner[:-1])) if inner else named(source))

    def inputs(name, kind):
        # One that may be left out but not be null has a default, which the types do not give.
        return {
            field: kind(g.get_nullable_type(written(source)) if optional else written(source))
            for field, optional, source in shapes.get(name, ((), ()))[1]
        }

    def outputs(name):
        return {
            field: g.GraphQLField(
                written(source), inputs(spelled.get(f"{name}{field}args".lower()), g.GraphQLArgument)
            )
            for field, _, source in shapes[name][1]
            if field != "__typename"
        }

    @functools.cache
    def named(name):
        if scalar := re.fullmatch(r'Scalars\["(\w+)"\]', name):
            return g.specified_scalar_types.get(scalar[1]) or g.GraphQLScalarType(scalar[1])
        if name in enums:
            return g.GraphQLEnumType(name, {value: value for value in re.findall(r'"(\w+)"', enums[name])})
        if name in unions:
            return g.GraphQLUnionType(name, lambda: [named(each) for each in unions[name].split(" | ")])
        if name in interfaces:
            return g.GraphQLInterfaceType(name, lambda: outputs(name))
        if name in objects:
            parents = shapes[name][0]
            return g.GraphQLObjectType(name, lambda: outputs(name), lambda: [named(each) for each in parents])
        return g.GraphQLInputObjectType(name, lambda: inputs(name, g.GraphQLInputField))

    implementations = [named(name) for name in objects if shapes[name][0]]
    return g.GraphQLSchema(named("Query"), named("Mutation"), types=implementations, assume_valid=True)
