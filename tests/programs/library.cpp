// What programs ask of the C++ library. Each case checks itself, and passes on Linux too.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <mutex>
#include <random>
#include <sstream>
#include <thread>
#include <vector>

#include "cases.h"

using namespace std::chrono_literals;

CASE(streams) {
    std::ofstream("numbers") << 1.5 << ' ' << 42 << '\n';
    double real;
    int whole;
    assert(std::ifstream("numbers") >> real >> whole && real == 1.5 && whole == 42);
    std::random_device device;
    assert(device() != device() && std::cout << "done" << std::endl);
}

CASE(paths) {
    namespace fs = std::filesystem;
    assert(fs::create_directories(fs::current_path() / "outer/inner"));
    std::ofstream("outer/first") << "text";
    assert(fs::copy_file("outer/first", "outer/inner/second") && fs::file_size("outer/inner/second") == 4);
    assert(fs::canonical("outer/inner/..") == fs::current_path() / "outer");
    assert(std::distance(fs::recursive_directory_iterator("outer"), {}) == 3 && fs::remove_all("outer") == 4);
}

CASE(exceptions) {
    auto failure = std::async(std::launch::async, [] { return std::vector<int>(2).at(2); });
    try {
        exit(1 + failure.get());
    } catch (const std::out_of_range &) {
    }
}

CASE(threads) {
    std::mutex mutex;
    std::condition_variable changed;
    std::vector<std::thread> all;
    std::string order;
    for (size_t rank = 4; rank-- > 0;)
        all.emplace_back([&, rank] {
            std::unique_lock<std::mutex> lock(mutex);
            changed.wait(lock, [&] { return order.size() == rank; });
            order += std::to_string(rank);
            changed.notify_all();
        });
    for (auto &thread : all) thread.join();
    assert(order == "0123");

    std::unique_lock<std::mutex> lock(mutex);
    auto start = std::chrono::steady_clock::now();
    assert(!changed.wait_for(lock, 2ms, [] { return false; }));
    std::this_thread::sleep_for(1ms);
    assert(std::chrono::steady_clock::now() - start >= 3ms);
}
