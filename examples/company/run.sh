#!/bin/sh
# Takes four days of claims, FHIR exports and privacy requests through a lake on this machine.
# Run it in the repository's root, with .venv activated.
set -eu

company=examples/company
lake=try/company-lake

# Shows a command of lakezone's, and runs it on the company's config and lake.
step() {
    echo "\$ lakezone $*"
    lakezone "$@" --config "$company/config" --lake "$lake"
}

# Delivers what arrives on the day $1, and runs the jobs, which must exit with $2. $3 says what happens.
day() {
    printf '\n== %s: %s\n' "$1" "$3"
    for file in "$company/days/$1"/*/*.csv; do
        step deliver "$(basename "$(dirname "$file")")/$(basename "$file" .csv)" "$file" --at "$1T18:00:00Z"
    done
    if [ -d "$company/days/$1/export" ]; then
        step deliver emr/patient "$company/days/$1/export" --at "$1T18:00:00Z"
        step deliver emr/consent "$company/days/$1/export" --at "$1T18:00:00Z"
    fi
    step run && status=0 || status=$?
    test "$status" -eq "$2"
    step show claims/claim:general || test $? -eq 1 # which it is while the copy waits for a list
}

rm -rf "$lake"
echo "Each command also has: --config $company/config --lake $lake"

day 2026-12-01 1 "five members, one of whom has refused consent, and a claim that is rejected"
day 2026-12-02 1 "a claim is corrected and one is new, and an opt-out has a bad date, which holds its list"
day 2026-12-03 0 "the opt-out is sent again, and a member asks to be erased"
day 2026-12-04 0 "the sources send the erased member again, and the member who had refused consents"

printf '\n== The tables\n'
step show claims/member:general
step show finance/reserves/by_gender
