"""Write which modules of an installed package import which, as data/imports.txt has it.

python -m tools.import_graph distributed > data/imports.txt
"""

import sys

import grimp


def main(package: str) -> None:
    graph = grimp.build_graph(package, exclude_type_checking_imports=True, cache_dir=None)
    modules = {module for module in graph.modules if "test" not in module}

    def short(module: str) -> str:
        return module.removeprefix(f"{package}.")

    for module in sorted(modules):
        imported = graph.find_modules_directly_imported_by(module) & modules - {module}
        print(f"{short(module)}:", *sorted(map(short, imported)))


if __name__ == "__main__":
    main(sys.argv[1])
