"""Where the workspace begins and ends, and how its paths are written."""

import os


def display_path(path: str) -> str:
    """Relative to the working directory, with forward slashes: the form that every report uses."""
    try:
        path = os.path.relpath(path)
    except ValueError:  # Another drive, on Windows.
        path = os.path.abspath(path)
    return path.replace(os.sep, "/")


def repository_root(folder: str = ".") -> str | None:
    folder = os.path.realpath(folder)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def workspace_root(folder: str = ".") -> str:
    """The repository that holds the folder, or else the folder itself."""
    return repository_root(folder) or os.path.realpath(folder)


def folder_in_repository(root: str | None = None) -> str:
    """The working directory as seen from the repository's root."""
    return os.path.relpath(os.path.realpath("."), root or workspace_root()).replace(os.sep, "/")


def is_within(path: str, folder: str) -> bool:
    """For absolute paths, compared as they are written."""
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def links_out_of_workspace(path: str) -> bool:
    """Whether a path that seems to be in the workspace is not. A pull request can plant such a link."""
    root = workspace_root()
    return is_within(os.path.abspath(path), root) and not is_within(os.path.realpath(path), root)
