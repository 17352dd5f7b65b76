import { useGet } from "../../kit/api";
import { amend } from "../route";
import { useSetting } from "../setting";
import { Choice, type PageProps } from "../shell";

interface Project {
  id: string;
  label: string;
  folder: string;
  harnesses: string[];
}

const SINCE = [
  ["", "Any time"],
  ["24h", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
  ["90d", "Last 90 days"],
  ["365d", "Last year"],
] as const;

/** The filters that search and the charts share. */
export function Filters({ params }: PageProps) {
  const { harnesses = [], nameOf, shortPath } = useSetting();
  const projects = useGet<{ projects: Project[] }>("projects").data?.projects ?? [];
  const detected = harnesses.filter(({ detected }) => detected).map(({ id }) => id);
  const ids = [...new Set([...detected, ...projects.flatMap((project) => project.harnesses)])].sort();
  const label = (own: Project) =>
    projects.some((other) => other !== own && other.label === own.label) ? shortPath(own.folder) : own.label;
  return (
    <>
      <Choice
        label="Agent"
        value={params.harness}
        options={[["", "All agents"], ...ids.map((id) => [id, nameOf(id)] as const)]}
        onChange={(harness) => amend({ harness })}
      />
      <Choice
        label="Project"
        value={params.project}
        options={[["", "All projects"], ...projects.map((own) => [own.id, label(own)] as const)]}
        onChange={(project) => amend({ project })}
      />
      <Choice label="Time" value={params.since} options={[...SINCE]} onChange={(since) => amend({ since })} />
    </>
  );
}
