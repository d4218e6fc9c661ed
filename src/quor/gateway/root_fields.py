"""The things that a GraphQL document asks for. No I/O."""

from collections.abc import Iterator

from graphql import GraphQLError, parse
from graphql.language import ast

_MOST_TOKENS = 50_000


def root_fields(query: str) -> Iterator[str]:
    """Of every operation in it, whichever is named to run."""
    try:
        document = parse(query, no_location=True, max_tokens=_MOST_TOKENS)
    except GraphQLError as error:
        raise ValueError(error.message) from None
    fragments: dict[str, list[ast.SelectionNode]] = {}
    for each in document.definitions:
        if isinstance(each, ast.FragmentDefinitionNode):
            fragments.setdefault(each.name.value, []).extend(each.selection_set.selections)
    unspread = {kind: dict(fragments) for kind in ast.OperationType}  # each is walked once for a kind
    for definition in document.definitions:
        if isinstance(definition, ast.OperationDefinitionNode):
            pending = [*definition.selection_set.selections]
            while pending:
                match selection := pending.pop():
                    case ast.FieldNode() if selection.name.value != "__typename":
                        yield f"{definition.operation.value} {selection.name.value}"
                    case ast.InlineFragmentNode():
                        pending += selection.selection_set.selections
                    case ast.FragmentSpreadNode():
                        pending += unspread[definition.operation].pop(selection.name.value, ())
