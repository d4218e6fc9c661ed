"""`quor completion`: the script that has a shell complete commands, options, ids and names."""

import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script for Tab completion.

    \b
    bash, in ~/.bashrc:  eval "$(quor completion bash)"
    zsh, in ~/.zshrc:    eval "$(quor completion zsh)"
    fish, once:          quor completion fish > ~/.config/fish/completions/quor.fish
    """
    completion = get_completion_class(shell)
    assert completion
    click.echo(completion(context.find_root().command, {}, "quor", "_QUOR_COMPLETE").source())
