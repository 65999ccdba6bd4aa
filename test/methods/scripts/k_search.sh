# shellcheck shell=bash
if role planner; then
    asked "Start the tree" && say "ADD parent=0 promise=0.9 difficulty=5 rating=5 idea: Idea A." \
        "- ADD parent=root promise=0.7 difficulty=2 rating=5 idea: Idea B." \
        "ADD parent=0 promise=0.7 difficulty=3 rating=9 idea: Idea C."
    asked "Idea 2 has just been solved" && say "ADD parent=2 promise=0.8 difficulty=2 rating=5 idea: Idea D." \
        "ADD parent=2 promise=0.1 difficulty=1 rating=5 idea: Idea "{E,F,G,H}.
    asked "Idea 4 has just been solved" && say "DROP id="{1,3,5,6}
    say KEEP
fi
look start sources
asked "Idea D." || scripts=(100 110 105 105 fail 105 105)
asked "Idea B." || scripts+=(101 102 103 104 105)
asked "Idea D." && version=7
for script in "${scripts[@]}"; do
    try $((++version)) "$script"
done
if asked "Idea"; then try 99 500; fi
