"""Files with everything that YAML has no key for."""

from lxml import etree

from tests.decisions.tables import dmn
from tests.definition.samples import bpmn


def _shape(id_, x, y, width=100, height=80, more=""):
    bounds = f'<dc:Bounds x="{x}" y="{y}" width="{width}" height="{height}"/>'
    return f'<bpmndi:BPMNShape id="{id_}_di" bpmnElement="{id_}" {more}>{bounds}</bpmndi:BPMNShape>'


def _edge(id_, *points):
    waypoints = "".join(f'<di:waypoint x="{x}" y="{y}"/>' for x, y in points)
    return f'<bpmndi:BPMNEdge id="{id_}_di" bpmnElement="{id_}">{waypoints}</bpmndi:BPMNEdge>'


ANNOTATED = "<!-- Licensed to Acme -->\n" + bpmn(
    """
    <startEvent id="start"/>
    <!-- Agreed with sales,
         in March -->
    <userTask id="ask" name="Ask" camunda:assignee="ada" acme:cost="3">
      <documentation><![CDATA[Not a comment: <!-- this -->]]></documentation>
      <dataOutputAssociation id="writes"><targetRef>file</targetRef></dataOutputAssociation>
    </userTask>
    <task id="work" name="Work"/> <!-- Takes a week -->
    <?acme review="2031"?>
    <endEvent id="end"/>
    <dataObjectReference id="file" name="Contract" dataObjectRef="data"/><dataObject id="data"/>
    <sequenceFlow id="start_to_ask" sourceRef="start" targetRef="ask"/>
    <sequenceFlow id="ask_to_work" sourceRef="ask" targetRef="work">
      <documentation>By post</documentation>
    </sequenceFlow>
    <sequenceFlow id="work_to_end" sourceRef="work" targetRef="end"/>
    <textAnnotation id="note"><text>Mind the deadline</text></textAnnotation>
    <association id="about" sourceRef="work" targetRef="note"/>
    <group id="group" categoryValueRef="value"/>
    """,
    roots=f"""
    <category id="category"><categoryValue id="value" value="Back office"/></category>
    <bpmndi:BPMNDiagram id="diagram"><bpmndi:BPMNPlane id="plane" bpmnElement="p">
      {_shape("start", 100, 222, 36, 36)}{_shape("end", 600, 222, 36, 36)}
      <!-- Moved by hand -->
      {_shape("ask", 200, 200, more='xmlns:bioc="http://bpmn.io/schema/bpmn/biocolor/1.0" bioc:fill="#bdf"')}
      {_shape("work", 400, 200)}{_shape("note", 480, 80, 120, 40)}{_shape("file", 232, 350, 36, 50)}
      {_shape("group", 370, 170, 160, 140)}
      {_edge("start_to_ask", (136, 240), (200, 240))}{_edge("ask_to_work", (300, 240), (400, 240))}
      {_edge("work_to_end", (500, 240), (600, 240))}{_edge("about", (470, 200), (520, 120))}
      {_edge("writes", (250, 280), (250, 350))}
    </bpmndi:BPMNPlane></bpmndi:BPMNDiagram>
    """,
    attributes='id="definitions"',
).replace('<process id="p">', '<process id="p" isExecutable="true">')

ANNOTATED_TABLE = dmn("""
  <decision id="size" name="All" camunda:historyTimeToLive="3">
    <question>How large is it?</question>
    <authorityRequirement id="by"><requiredAuthority href="#law"/></authorityRequirement>
    <decisionTable id="table">
      <input id="in"><inputExpression id="n" typeRef="number"><text>amount</text></inputExpression></input>
      <output id="out" name="size" typeRef="string"/>
      <annotation name="Source"/>
      <rule id="small">
        <inputEntry id="few"><description>In euros</description><text>&lt; 10</text></inputEntry>
        <outputEntry id="s"><text>"small"</text></outputEntry>
        <annotationEntry><text>Price list</text></annotationEntry>
      </rule>
      <!-- Since 2030 -->
      <rule id="large">
        <inputEntry id="many"><text>&gt;= 10</text></inputEntry>
        <outputEntry id="l"><text>"large"</text></outputEntry>
        <annotationEntry><text/></annotationEntry>
      </rule>
    </decisionTable>
  </decision>
  <knowledgeSource id="law" name="Trade law"/>
  <textAnnotation id="note"><text>Ask legal first</text></textAnnotation>
  <association id="about"><sourceRef href="#size"/><targetRef href="#note"/></association>
""")

COMMENTED = """\
# The whole process --
# ---------------------
id: p
variables:
  - {name: amount, type: number}  # in euros
nodes:
  - {id: start, kind: start}
  # The slow one
  - id: inner
    kind: subprocess
    nodes:
      - id: ask
        kind: user_task
        description: |
          # No comment
        assignee: ada  # until May
edges:
  - start -> inner  # always
# The end
"""


def xml_comments(text):
    """Each comment, and the id of the element after it."""
    comments = etree.fromstring(text.encode()).xpath("//comment()")
    return {" ".join(it.text.split()): it.xpath("string(following-sibling::*[1]/@id)") for it in comments}
