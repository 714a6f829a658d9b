/* lumina-bench [WORKLOAD...]: prints workload, who, median and unit on stdout, and remarks on stderr. */
#include "round.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>

namespace bench
{
namespace
{

/* Past the least, rounds go on while the budget lasts. */
constexpr size_t least_rounds = 7;
constexpr size_t most_rounds = 21;
constexpr double budget_seconds = 8;

using Samples = std::vector<Sample>;
using Results = std::map<std::string, Sample>;

std::map<std::string, const Workload *> &workloads()
{
    static std::map<std::string, const Workload *> registered;
    return registered;
}

const Workload &find_workload(const std::string &name)
{
    if (const auto found = workloads().find(name); found != workloads().end())
        return *found->second;
    std::string message = "there is no workload \"" + name + "\"; choose from:";
    for (const auto &entry : workloads())
        message += " " + entry.first;
    throw std::runtime_error(message);
}

/* The machine's speed drifts, so the contestants take turns, and take turns to go first. */
std::vector<Samples> run_rounds(const Workload &workload)
{
    const size_t count = workload.contestants.size();
    std::vector<Samples> samples(count);
    double spent = 0;
    for (size_t round = 0; round < least_rounds || (round < most_rounds && spent < budget_seconds); round++) {
        for (size_t turn = 0; turn < count; turn++) {
            const size_t index = (round + turn) % count;
            spent += seconds_of([&] { samples[index].push_back(spawn_round(workload, index)); });
        }
    }
    return samples;
}

double median(Samples samples, double Sample::*figure)
{
    std::sort(samples.begin(), samples.end(), [&](const Sample &a, const Sample &b) { return a.*figure < b.*figure; });
    return (samples[(samples.size() - 1) / 2].*figure + samples[samples.size() / 2].*figure) / 2;
}

Results best_configurations(const Workload &workload, const std::vector<Samples> &samples)
{
    Results best;
    for (size_t i = 0; i < samples.size(); i++) {
        const Contestant &contestant = workload.contestants[i];
        const Sample result = { median(samples[i], &Sample::cost), median(samples[i], &Sample::resident_mib) };
        if (!contestant.configuration.empty())
            std::fprintf(stderr, "# %s: %s (%s) %.3f %s\n", workload.name.c_str(), contestant.name.c_str(),
                         contestant.configuration.c_str(), result.cost, workload.unit.c_str());
        if (!best.count(contestant.name) || result.cost < best[contestant.name].cost)
            best[contestant.name] = result;
    }
    return best;
}

void print_rows(const Workload &workload, const Results &results)
{
    for (const auto &[who, result] : results)
        std::printf("%s\t%s\t%.3f\t%s\n", workload.name.c_str(), who.c_str(), result.cost, workload.unit.c_str());
    if (workload.target.resident_mib > 0)
        for (const auto &[who, result] : results)
            std::printf("%s_resident\t%s\t%.3f\tMiB\n", workload.name.c_str(), who.c_str(), result.resident_mib);
    std::fflush(stdout);
}

void print_verdict(const Workload &workload, const Results &results)
{
    const Target &target = workload.target;
    if (target.cost > 0)
        std::fprintf(stderr, "# %s: the target of %g %s is %s\n", workload.name.c_str(), target.cost,
                     workload.unit.c_str(), results.at("lumina").cost <= target.cost ? "met" : "MISSED");
    if (!results.count("lumina") || !results.count(target.peer))
        return;
    const Sample &lumina = results.at("lumina");
    const double ratio = lumina.cost / results.at(target.peer).cost;
    std::fprintf(stderr, "# %s: lumina is %.2f x %s; the target of %g is %s\n", workload.name.c_str(), ratio,
                 target.peer.c_str(), target.ratio, ratio <= target.ratio ? "met" : "MISSED");
    if (target.resident_mib > 0)
        std::fprintf(stderr, "# %s: lumina holds %.1f MiB; the target of %g is %s\n", workload.name.c_str(),
                     lumina.resident_mib, target.resident_mib,
                     lumina.resident_mib < target.resident_mib ? "met" : "MISSED");
}

void run(std::vector<std::string> names)
{
    if (names.empty())
        for (const auto &entry : workloads())
            names.push_back(entry.first);
    for (const std::string &name : names)
        find_workload(name); /* a misspelt name is refused before any time is spent */

    std::fprintf(stderr, "# threads: %d\n", thread_count());
    for (const std::string &name : names) {
        const Workload &workload = find_workload(name);
        const Results results = best_configurations(workload, run_rounds(workload));
        print_rows(workload, results);
        print_verdict(workload, results);
    }
}

} // namespace

Workload::Workload(std::string name, std::string unit, Target target, std::vector<Contestant> contestants)
    : name(std::move(name)), unit(std::move(unit)), target(std::move(target)), contestants(std::move(contestants))
{
    workloads()[this->name] = this;
}

} // namespace bench

int main(int argc, char **argv)
{
    try {
        const std::vector<std::string> arguments(argv + 1, argv + argc);
        if (arguments.size() == 3 && arguments[0] == "--round")
            bench::play_round(bench::find_workload(arguments[1]).contestants.at(std::stoul(arguments[2])));
        else
            bench::run(arguments);
        return EXIT_SUCCESS;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "lumina-bench: %s\n", error.what());
        return EXIT_FAILURE;
    }
}
