#include "core/run/process.h"

#include "core/calls/running.h"
#include "core/code/perf_map.h"
#include "core/companion/bell.h"
#include "core/companion/companion.h"
#include "core/options.h"
#include "core/record/file_name.h"
#include "core/record/tally.h"
#include "core/run/checkpoint.h"
#include "core/run/marks.h"
#include "core/run/offspring.h"
#include "core/run/recorder.h"
#include "core/run/scheduler.h"
#include "core/run/slicer.h"
#include "core/run/undecoded.h"
#include "core/run/wrapper.h"
#include "core/valgrind/fatal_signal.h"
#include "core/valgrind/seccomp.h"

enum {
    /* A child that execs within this many instructions did nothing else worth a file. */
    MAX_LAUNCHER_INSTRUCTIONS = 2000000,
};

static struct {
    char pattern[MAX_PATH_BYTES];
    enum process_origin origin;
    bool has_exited;
    int exit_status;
    bool removed_file_for_exec;
    bool has_sealed_for_exec;
    void (*ended)(void);
} process;

static bool open_file(void)
{
    int error = recorder_open(process.pattern, options.run, process.origin);
    if (error)
        system_warn("cannot write the profile %s: %s", recorder_path(),
                    error == VKI_ESPIPE ? "not a regular file" : system_error_text(error));
    marks_seal_inherited();
    checkpoint_start(options.checkpoint_us);
    return !error;
}

static void start_run(void)
{
    const char *expected = file_name_resolve(options.out, process.pattern);
    if (expected)
        options_refuse("out", options.out, expected);
    struct vki_timeval now;
    VG_(gettimeofday)(&now, NULL);
    options.first_pid = VG_(getpid)();
    options.run = ((uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_usec) ^
                  (uint64_t)options.first_pid << 42;

    char lineage[64];
    VG_(sprintf)(lineage, "%d:%llu", options.first_pid, (ULong)options.run);
    options_hand_down("lineage", lineage);
    options_hand_down("out", process.pattern);
    wrapper_start(true);
    if (!open_file())
        VG_(exit)(EXIT_USAGE);

    char name[MAX_PATH_BYTES];
    file_name_expand_for_any_process(process.pattern, name);
    companion_start(name, recorder_fd());
    companion_share_profile(recorder_fd(), recorder_path());
}

static void go_on_with_run(void)
{
    VG_(strncpy)(process.pattern, options.out, sizeof process.pattern - 1);
    companion_take_over(options.companion_fd);
    const char *wrappers_file = wrapper_start(false);
    if (wrappers_file && recorder_open(wrappers_file, options.run, ORIGIN_START) == 0)
        checkpoint_start(options.checkpoint_us);
    else
        open_file();
}

static void hand_companion_down(void)
{
    char number[16];
    VG_(sprintf)(number, "%d", companion_hand_over(true));
    options_hand_down("companion", number);
}

static void before_possible_wait(ThreadId tid, UInt number, const UWord *arguments)
{
    enum syscall_wait wait = syscall_wait(number, arguments);
    if (wait == WAITS_NEVER)
        return;
    uint64_t now_us = system_monotonic_us();
    slicer_see_time(now_us);
    checkpoint_before_wait(wait, (int)arguments[0], now_us);
    bell_offer(tid, number, arguments, now_us);
}

static void before_fork(ThreadId tid)
{
    (void)tid;
    offspring_before_fork();
    scheduler_rearm_wait_for_gdb();
}

static void in_parent(ThreadId tid)
{
    (void)tid;
    tally_add(TALLY_FORKS);
}

static void in_child(ThreadId tid)
{
    companion_join();
    bell_forget_all();
    scheduler_keep_only(tid);
    running_restart_clock();
    recorder_leave_parent();
    marks_leave_parent();
    wrapper_in_child();
    FOR_EACH_MODULE (each, forked)
        (*each)->forked();
    process.origin = ORIGIN_FORK;
    process.has_sealed_for_exec = false;
    open_file();
}

static void save(struct segment *out)
{
    wrapper_save(out);
    undecoded_save(out);
}

void process_start(void (*ended)(void))
{
    recorder_init(save);
    process.ended = ended;
    process.origin = options.run ? ORIGIN_EXEC : ORIGIN_START;
    if (process.origin == ORIGIN_START)
        start_run();
    else
        go_on_with_run();
    VG_(atfork)(before_fork, in_parent, in_child);
}

void process_tell_of_ending(void)
{
    FOR_EACH_MODULE (each, ending)
        (*each)->ending();
}

static void end_image(enum process_end end, int status, const char *detail)
{
    recorder_seal_end(end, status, detail);
    if (recorder_fd() >= 0 && end != END_EXEC)
        process.ended();
}

static void end_process(int signal)
{
    if (process.has_exited) {
        end_image(END_EXIT, process.exit_status, "");
    } else {
        process_tell_of_ending();
        end_image(END_SIGNAL, signal, "");
    }
}

bool process_has_exited(void)
{
    return process.has_exited;
}

void process_finish(Int exit_code)
{
    (void)exit_code;
    end_process(fatal_signal_number());
}

void process_end_by_kill(void)
{
    end_process(VKI_SIGKILL);
}

/* A search of PATH tries many names, and those that are not there must not end the image. */
static bool may_be_executed(const char *path)
{
    struct vg_stat status;
    return !sr_isError(VG_(stat)(path, &status)) && VKI_S_ISREG(status.mode) &&
           (status.mode & 0111);
}

/* Valgrind tells a tool nothing once an exec has succeeded, so the file is finished before.
 * `arguments` are those of an execve. */
static void before_exec(int directory_fd, const UWord *arguments)
{
    char name[MAX_PATH_BYTES];
    char path[MAX_PATH_BYTES];
    if (!client_read_string(arguments[0], name, sizeof name))
        return;
    if (name[0] == '/' || directory_fd == VKI_AT_FDCWD)
        VG_(strcpy)(path, name);
    else
        VG_(snprintf)
    (path, sizeof path, "/proc/self/fd/%d%s%s", directory_fd, *name ? "/" : "", name);
    if (!may_be_executed(path))
        return;

    if (recorder_fd() >= 0 &&
        wrapper_follow(&(struct exec){ path, arguments[1], arguments[2] }, recorder_path())) {
        wrapper_note_exec(path, true);
        hand_companion_down();
        end_image(END_EXEC, 0, path);
        return;
    }
    bool is_traced = VG_(should_we_trace_this_child)(path, NULL);
    wrapper_note_exec(path, is_traced);
    if (is_traced)
        hand_companion_down();
    if (!is_traced && process.origin == ORIGIN_FORK && !marks_has_own() &&
        !process.has_sealed_for_exec && running.clock < MAX_LAUNCHER_INSTRUCTIONS) {
        process.removed_file_for_exec = true;
        recorder_remove();
    } else {
        process.has_sealed_for_exec = true;
        process_tell_of_ending();
        end_image(is_traced ? END_EXEC : END_UNTRACED_EXEC, 0, path);
    }
}

void process_before_syscall(ThreadId tid, UInt number, UWord *arguments, UInt n_arguments)
{
    (void)n_arguments;
    if (number == __NR_execve) {
        before_exec(VKI_AT_FDCWD, arguments);
    } else if (number == __NR_execveat) {
        before_exec((int)arguments[0], arguments + 1);
    } else if (number == __NR_exit_group || (number == __NR_exit && threads_count() == 1)) {
        process.has_exited = true;
        process_tell_of_ending();
        process.exit_status = (int)(arguments[0] & 0xff);
    } else {
        before_possible_wait(tid, number, arguments);
    }
    scheduler_select(tid);
    FOR_EACH_MODULE (each, before_syscall)
        (*each)->before_syscall(number, arguments);
    FOR_EACH_MODULE (each, entering_kernel)
        (*each)->entering_kernel(running.thread);
}

void process_after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt n_arguments,
                           SysRes result)
{
    (void)n_arguments;
    bell_withdraw(tid);
    if (!sr_isError(result)) {
        seccomp_after_syscall(number, arguments);
        bell_after_syscall(number, arguments);
    }
    scheduler_select(tid);
    FOR_EACH_MODULE (each, left_kernel)
        (*each)->left_kernel(running.thread);
    FOR_EACH_MODULE (each, after_syscall)
        if (!sr_isError(result))
            (*each)->after_syscall(number, arguments, sr_Res(result));
    if (number == __NR_write || number == __NR_writev || number == __NR_pwrite64)
        perf_map_refresh();
    if (number == __NR_execve || number == __NR_execveat) {
        wrapper_exec_failed();
        companion_hand_over(false);
    }
    char name[THREAD_NAME_BYTES];
    if (process.removed_file_for_exec) {
        process.removed_file_for_exec = false;
        open_file();
    } else if (number == __NR_prctl && arguments[0] == VKI_PR_SET_NAME && !sr_isError(result) &&
               client_read_string(arguments[1], name, sizeof name)) {
        threads_set_name(threads_find(tid), name);
    }
}
